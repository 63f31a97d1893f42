"""A built-in metric may gain a variable, and the trials stored before it are still used."""

import pytest

import netsim
from tests.studies import small


def test_stored_trials_that_lack_a_variable_are_used_with_a_warning(tmp_path):
    output = tmp_path / "a.nc"
    netsim.run(small(), workers=1).drop_vars("auc").to_netcdf(output)
    with pytest.warns(netsim.NetsimWarning, match="made before auc existed"):
        results = netsim.run(small(), runs=4, output=output, workers=1)
    assert results.auc.isnull().values.ravel().tolist() == [True, True, True, False]

import warnings
from itertools import count

import pandas as pd
import pytest

import netsim


@pytest.fixture
def series(tmp_path):
    """Read text, or a frame saved without its index. The warnings are in ``series.notes``."""
    numbers = count()

    def series(source, **options):
        if isinstance(source, pd.DataFrame):
            source = source.to_csv(index=False)
        if isinstance(source, str):
            (path := tmp_path / f"{next(numbers)}.csv").write_text(source)
            source = path
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            table = netsim.read_series(source, **options)
        assert not [each.message for each in caught if each.category is not netsim.NetsimWarning]
        series.notes = " | ".join(str(each.message) for each in caught)
        return table

    return series

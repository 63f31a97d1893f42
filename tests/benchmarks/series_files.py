"""From a file of series to a test of every pair, reading included."""

import shutil
import tempfile
import warnings
from itertools import count, permutations
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.tsa.api import VAR

import netsim
from tests.benchmarks.harness import Comparison


def comparisons():
    values = np.random.default_rng(0).normal(size=(4000, 25))
    for t in range(1, len(values)):
        values[t, 1:] += 0.4 * values[t - 1, :-1]
    frame = pd.DataFrame(values, pd.date_range("2000", periods=4000)).add_prefix("s")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "series.csv")
        frame.to_csv(path)
        copies = count()

        def ours():
            # A new file each time, since netsim reads a file only once.
            copy = shutil.copy(path, path.with_stem(str(next(copies))))
            return netsim.infer_edges(copy, estimator="granger_test")

        yield Comparison(
            "granger_test from a CSV file, 25 series × 4,000 rows",
            "pandas and statsmodels' test_causality",
            ours,
            lambda: _test_every_pair(path),
            _agree,
            target=10,
        )


def _test_every_pair(path):
    with warnings.catch_warnings(action="ignore"):
        fit = VAR(pd.read_csv(path, index_col=0).to_numpy()).fit(1)
    wald = np.full((fit.neqs, fit.neqs), np.nan)
    for target, source in permutations(range(fit.neqs), 2):
        wald[target, source] = fit.test_causality(target, source, kind="wald").test_statistic
    return wald


def _agree(result, wald):
    # netsim lowers a statistic a little where persistence or outliers would inflate it.
    np.testing.assert_allclose(result.strength, np.sqrt(wald), rtol=0.15)

"""Series that look like times, and first rows that look like names."""

import warnings

import numpy as np
import pandas as pd
import pytest

from netsim import NetsimWarning, read_series

pytestmark = pytest.mark.filterwarnings("error")

ROWS = 120
RNG = np.random.default_rng(0)
NOISE = pd.DataFrame(RNG.normal(size=(ROWS, 3)).round(4), columns=list("abc"))
DATES = pd.date_range("2020", periods=ROWS, name="date")


@pytest.fixture
def saved(tmp_path):
    def saved(frame, note=None, **options):
        frame.to_csv(tmp_path / "s.csv", **options)
        with pytest.warns(NetsimWarning, match=note) if note else warnings.catch_warnings():
            return read_series(tmp_path / "s.csv")

    return saved


@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize(
    ("label", "values"),
    [
        *((word, RNG.poisson(6, ROWS)) for word in ("day", "hour", "month", "year", "time", "id")),
        *((word, RNG.poisson(0.1, ROWS)) for word in ("run", "trial", "home run")),
        ("N", RNG.poisson(5, ROWS).cumsum()),
        ("cases", RNG.poisson(5000, ROWS).cumsum()),
        ("total time", RNG.random(ROWS).cumsum()),
        ("response time", 300 + RNG.permutation(ROWS)),
        ("population", (3e8 * 1.0003 ** np.arange(ROWS)).round()),
        ("T", 100 * np.exp(-np.arange(ROWS) / 40)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_measured_column_is_no_index(saved, label, values, dated):
    frame = pd.concat([pd.Series(values, name=label), NOISE], axis=1)
    frame = frame.set_axis(DATES) if dated else frame
    for found in (saved(frame, index=dated), read_series(frame)):
        assert list(found.index) == list(frame.index)
        np.testing.assert_allclose(found, frame)


@pytest.mark.parametrize(
    "clock", [(np.arange(ROWS) / 30).round(3), 900 + np.arange(ROWS, dtype="f4") / 10]
)
def test_a_rounded_clock_is_an_index(saved, clock):
    found = saved(NOISE.set_axis(pd.Index(clock, name="x")), "only counts the rows")
    np.testing.assert_allclose(found, NOISE)


def test_two_counts_of_the_rows_are_both_left_out(saved):
    counts = pd.MultiIndex.from_arrays([range(ROWS), 2.0 * np.arange(ROWS)], names=["scan", "TR"])
    np.testing.assert_allclose(saved(NOISE.set_axis(counts), "counts the rows|not series"), NOISE)


def test_a_calendar_in_any_order_is_an_index(saved):
    frame = NOISE.assign(year=DATES.year, month=DATES.month, day=DATES.day)
    found = saved(frame.sample(frac=1, random_state=0), "sorted|not series", index=False)
    assert list(found.index) == list(DATES)
    np.testing.assert_allclose(found, NOISE)


@pytest.mark.parametrize(
    ("index", "step"),
    [
        (pd.to_timedelta(range(ROWS), unit="s"), 1),
        (pd.to_timedelta(range(ROWS), unit="D"), 86400),
        (pd.Index([f"{k / 2:g} sec" for k in range(ROWS)]), 0.5),
    ],
)
def test_durations(saved, index, step):
    frame = NOISE.set_axis(index.rename("Time"))
    for found in (saved(frame), read_series(frame)):
        np.testing.assert_allclose(found.index, step * np.arange(ROWS))


@pytest.mark.parametrize("name", ["year", "t"])
def test_a_frame_whose_index_counts_down_is_turned(name):
    frame = NOISE.set_axis(pd.RangeIndex(2019, 2019 - ROWS, -1, name=name))
    with pytest.warns(NetsimWarning, match="newest first"):
        np.testing.assert_allclose(read_series(frame), NOISE[::-1])


@pytest.mark.parametrize("labels", [["0", "1"], ["0.0", "1.0", "2.0"], ["10432", "20877", "31002"]])
def test_numbers_may_head_counts(saved, labels):
    counts = pd.DataFrame(np.random.default_rng(1).poisson(3, (ROWS, len(labels))), columns=labels)
    found = saved(counts, "taken for names", index=False)
    pd.testing.assert_frame_equal(found, counts.astype(float))


def test_a_first_state_is_no_header_and_its_time_takes_no_number(saved):
    states = np.c_[np.arange(ROWS) / 10, NOISE]
    states[0] = 0, 10, 5, 2
    options = {"header": False, "index": False, "float_format": "%g"}
    found = saved(pd.DataFrame(states), "numbered from 0|only counts", **options)
    assert list(found) == ["0", "1", "2"]
    np.testing.assert_allclose(found, states[:, 1:])


def test_genes_are_no_dates(saved):
    genes = NOISE.set_axis(["MARCH1", "SEPT2", "DEC1"], axis=1)
    pd.testing.assert_frame_equal(saved(genes, index=False), genes)


def test_a_commented_header_may_have_commas_above_spaces(tmp_path):
    np.savetxt(tmp_path / "s.txt", NOISE, header="a, b, c")
    pd.testing.assert_frame_equal(read_series(tmp_path / "s.txt"), NOISE)

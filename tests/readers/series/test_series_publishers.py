"""Tables in the shapes that well-known publishers and programs give them, with made-up values."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from netsim import InputError

VALUES = np.random.default_rng(3).gamma(2, 200, (30, 3)).round(1)
YEARS = range(1990, 2020)
HOURS = pd.date_range("2004-03-30 18:00", periods=30, freq="h")


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def test_namibia_is_no_missing_name_and_a_flag_splits_no_series(series):
    rows = [
        (geo, year, VALUES[t, k], "b" * (t % 7 == 0))
        for k, geo in enumerate(["AT", "NA", "PE"])
        for t, year in enumerate(YEARS)
    ]
    table = series(lines([("geo", "TIME_PERIOD", "OBS_VALUE", "OBS_FLAG"), *rows]))
    assert list(table) == ["AT", "NA", "PE"]
    assert_allclose(table, VALUES)


def test_an_empty_first_row_below_years_is_a_series(series):
    rows = [("Country", *YEARS), ("Aruba", *[""] * 30), *zip("BCD", *VALUES, strict=True)]
    table = series(lines(rows))
    assert list(table) == ["Aruba", *"BCD"]
    assert_allclose(table[[*"BCD"]], VALUES)


@pytest.mark.parametrize("pattern", ["%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"])
def test_hours_in_one_run_of_digits_are_no_unix_times(series, pattern):
    table = series(pd.DataFrame(VALUES, columns=[*"abc"]).assign(time=HOURS.strftime(pattern)))
    assert list(table.index) == list(HOURS)


def test_unix_times_that_spell_hours_of_1701_stay_unix_times(series):
    frame = pd.DataFrame(VALUES[:20], columns=[*"abc"]).assign(time=1701010100 + np.arange(20))
    assert series(frame).index[0] == pd.Timestamp("2023-11-26 14:48:20")


@pytest.mark.parametrize(("code", "gaps"), [(-200, 5), (-9.99, 5), (-100, 0)])
def test_a_repeated_code_is_the_only_negative_value_of_a_wide_column(series, code, gaps):
    frame = pd.DataFrame(VALUES, columns=[*"abc"])
    frame.loc[::6, "b"] = code
    assert series(frame).isna().sum().tolist() == [0, gaps, 0]


def test_a_row_about_the_site_above_the_table_is_not_the_table(series):
    top = "latitude,longitude,elevation,zone\n52.5,13.4,38.0,GMT\n\ntime,a,b,c\n"
    assert_allclose(series(top + lines(zip(HOURS, *VALUES.T, strict=True))), VALUES)


def test_a_geo_matrix_asks_which_way_it_runs(series):
    genes = ["1007_s_at", "117_at", "121_at"]
    top = [("!Series_title", "A course"), ("!Sample_channel_count", *[1] * 6)]
    header = [("!series_matrix_table_begin",), ("ID_REF", *(f"GSM{k}" for k in range(6)))]
    rows = [*top, *header, *zip(genes, *VALUES[:6], strict=True), ("!series_matrix_table_end",)]
    with pytest.raises(InputError, match="--transpose"):
        series(lines(rows, "\t"))
    table = series(lines(rows, "\t"), transpose=True)
    assert list(table) == genes
    assert_allclose(table, VALUES[:6])


def test_rows_that_are_counted_off_are_times(series):
    frame = pd.DataFrame(VALUES.reshape(15, 6)).add_prefix("x")
    assert_allclose(series(frame.assign(key=[f"obs{k}" for k in range(15)])), frame)


@pytest.mark.parametrize("lengths", [(10, 10, 10), (8, 10, 12)])
def test_a_cell_array_holds_recordings(series, tmp_path, lengths):
    cells = np.empty(3, object)
    for k, recording in enumerate(np.split(VALUES, np.cumsum(lengths)[:-1])):
        cells[k] = recording
    savemat(tmp_path / "s.mat", {"ts": cells, "rate": 2.0})
    table = series(tmp_path / "s.mat")
    assert_allclose(table, VALUES)
    assert tuple(table.groupby(level=0).size()) == lengths


def test_only_a_rising_first_column_is_the_time_of_a_bare_array(series):
    times = np.arange(30) / 2
    table = series(np.c_[times, VALUES])
    assert (list(table.index), list(table)) == (list(times), ["0", "1", "2"])
    assert "only counts the rows" in series.notes
    for array in (
        np.c_[times[::-1], VALUES],
        np.c_[VALUES, times],
        np.c_[times, 2 * times, VALUES],
    ):
        assert_allclose(series(array), array)
    assert series(np.c_[times, VALUES], time="none").shape == (30, 4)


def test_a_column_named_twice_counts_once(series):
    frame = pd.DataFrame(VALUES, columns=[*"abc"]).assign(year=YEARS)
    assert_allclose(series(frame, time=["year", 3]), VALUES)


def test_a_column_of_lists_is_left_out(series):
    columns = {"a": VALUES[:, 0], "tags": [[1, 2]] * 30, "b": VALUES[:, 1]}
    assert_allclose(series(columns), VALUES[:, :2])
    assert "left out as text: 'tags'" in series.notes


def test_a_long_frame_of_arrow_types(series):
    pytest.importorskip("pyarrow")
    long = pd.DataFrame(VALUES, columns=[*"abc"]).assign(date=HOURS.astype(str)).melt("date")
    assert_allclose(series(dict(long.convert_dtypes(dtype_backend="pyarrow"))), VALUES)


DOWN = 10 - np.arange(30) % 10
THIRDS = np.arange(30) // 10


@pytest.mark.parametrize(
    "more",
    [
        {"subject": THIRDS, "days_left": DOWN},
        {"subject": THIRDS, "battery": 2.5 * DOWN},
        {"site": np.array([*"xyz"])[THIRDS], "charge": DOWN},
        {"timer": [f"00:00:{50 - k}" for k in range(30)]},
        {"Time (remaining)": 50 - np.arange(30)},
        {"period": 2 - np.arange(30) / 30},
    ],
)
def test_no_countdown_turns_the_rows_unasked(series, more):
    frame = pd.DataFrame(VALUES, columns=[*"abc"]).assign(**more)
    with pytest.raises(InputError, match="countdown; give --time"):
        series(frame)
    assert_allclose(series(frame, time="none")["a"], VALUES[:, 0])


def test_what_is_shuffled_in_each_recording_is_a_series(series):
    frame = pd.DataFrame(VALUES, columns=[*"abc"]).assign(dose=DOWN * 3 % 10)
    assert_allclose(series(frame.assign(subject=THIRDS)), frame)


def test_of_two_columns_of_dates_the_one_called_so_orders_the_rows(series):
    frame = pd.DataFrame(VALUES, columns=[*"abc"])
    assert_allclose(series(frame.assign(due=HOURS[::-1], date=HOURS)), VALUES)


def test_a_long_table_that_is_sorted_says_so(series):
    long = pd.DataFrame(VALUES, columns=[*"abc"]).assign(year=YEARS[::-1]).melt("year")
    assert_allclose(series(long, name="variable"), VALUES[::-1])
    assert "newest first" in series.notes

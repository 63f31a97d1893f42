"""Which column orders the rows, and which columns are no series."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from netsim import InputError, read_series

ROWS = 96
RNG = np.random.default_rng(2)
NOISE = pd.DataFrame(RNG.normal(size=(ROWS, 3)).round(3), columns=list("abc"))
DOWN = np.arange(ROWS, 0, -1)
HOURS = pd.date_range("2019-12-30", periods=ROWS, freq="h")
MONTHS = pd.date_range("1995", periods=ROWS, freq="MS")


@pytest.mark.parametrize(
    ("label", "values"),
    [
        ("charge", np.linspace(4.2, 3.1, ROWS).round(4)),
        ("fuel", 5000 - 12 * np.arange(ROWS)),
        ("free bytes", 3 * 10**9 - 4096 * np.arange(ROWS)),
        ("stock", 9000 - RNG.poisson(20, ROWS).cumsum()),
        ("", DOWN),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_falling_quantity_leaves_the_rows_in_order(series, label, values):
    found = series(pd.concat([pd.Series(values, name=label), NOISE], axis=1))
    assert_allclose(found[list("abc")], NOISE)
    assert label in found or repr(label or "column 0") in series.notes


@pytest.mark.parametrize("label", ["days", "step", "countdown", "seconds", "day"])
def test_a_countdown_is_refused_until_the_user_says_what_it_is(series, label):
    frame = NOISE.assign(**{label: DOWN})
    with pytest.raises(InputError, match=f"--time {label} .* --time none"):
        series(frame)
    assert_allclose(series(frame, time="none"), frame)
    assert_allclose(series(frame, time=label), NOISE[::-1])
    assert "newest first" in series.notes


@pytest.mark.parametrize("label", ["t", "Time (s)", "year"])
def test_a_falling_time_turns_the_rows_and_says_so(series, label):
    assert_allclose(series(NOISE.assign(**{label: 1900 + DOWN})), NOISE[::-1])
    assert "newest first" in series.notes


def test_dates_outrank_a_countdown(series):
    assert_allclose(series(NOISE.assign(days=DOWN, date=HOURS)), NOISE)
    assert "'days'" in series.notes


@pytest.mark.parametrize(
    ("label", "values"),
    [
        ("steps", RNG.poisson(40, ROWS).cumsum()),
        ("hours", RNG.random(ROWS).cumsum()),
        ("index", 100 + RNG.random(ROWS).cumsum()),
        ("HR", 70 + RNG.integers(-1, 2, ROWS).cumsum()),
        ("mm", RNG.poisson(0.3, ROWS)),
        ("min", RNG.integers(0, 20, ROWS)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_amount_under_a_name_of_time_is_a_series(series, label, values):
    frame = NOISE.assign(**{label: values})
    assert_allclose(series(frame), frame)
    assert_allclose(series(frame.assign(date=HOURS)), frame)


@pytest.mark.parametrize(
    ("columns", "times"),
    [
        ({"YR": MONTHS.year, "MON": MONTHS.month}, MONTHS),
        ({"Year": MONTHS.year, "Month": MONTHS.strftime("%B")}, MONTHS),
        ({"Year": MONTHS.year, "Period": MONTHS.strftime("M%m")}, MONTHS),
        ({"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H.%M.%S")}, HOURS),
        ({"when": HOURS, "pkt": np.arange(ROWS) % 32}, HOURS),
        ({"#YY": HOURS.year, "MM": HOURS.month, "DD": HOURS.day, "hh": HOURS.hour, "mm": 0}, HOURS),
        ({"YEAR": HOURS.year, "DOY": HOURS.day_of_year, "HR": HOURS.hour}, HOURS),
        ({"date": HOURS.date, "hour": HOURS.hour, "dow": HOURS.day_of_week}, HOURS),
        ({"TIMESTAMP": HOURS, "RECORD": np.r_[0, 0, 0:50, 0 : ROWS - 52]}, HOURS),
        (
            {"caldt": pd.bdate_range("2020", periods=ROWS).strftime("%Y%m%d")},
            pd.bdate_range("2020", periods=ROWS),
        ),
        (
            {"Sample Index": range(ROWS), "Timestamp": 16 * 10**11 + np.arange(ROWS) // 4 * 16},
            range(ROWS),
        ),
    ],
    ids=lambda each: " ".join(each) if isinstance(each, dict) else "",
)
def test_counters_and_calendars_are_never_series(series, columns, times):
    found = series(pd.concat([pd.DataFrame(columns), NOISE], axis=1))
    assert list(found.index) == list(times)
    assert_allclose(found, NOISE)
    assert len(columns) == 1 or all(repr(label) in series.notes for label in columns)


def test_the_user_may_name_the_time_and_the_counters(series):
    frame = NOISE.assign(aasta=MONTHS.year, kuu=MONTHS.month, step=range(ROWS), pkt=DOWN % 7)
    found = series(frame, time="aasta,kuu", counters="pkt")
    assert (list(found.index), list(found)) == (list(MONTHS), ["a", "b", "c", "step"])
    assert not series.notes


@pytest.mark.parametrize(
    ("spelling", "date_format"),
    [
        ("%d/%m/%Y", "day-first"),
        ("%m/%d/%y", "month-first"),
        ("%y-%m-%d", "year-first"),
        ("%Y|%j", "%Y|%j"),
    ],
)
def test_a_doubtful_date_is_read_by_its_format(series, spelling, date_format):
    days = pd.date_range("2003-02-01", periods=3)
    frame = NOISE[:3].assign(date=days.strftime(spelling))
    with pytest.raises(InputError, match="--date-format"):
        series(frame)
    assert list(series(frame, time="date", date_format=date_format).index) == list(days)


def test_a_pattern_may_span_two_columns(series):
    frame = NOISE.assign(d=HOURS.strftime("%d_%m_%Y"), h=HOURS.strftime("%H.%M.%S"))
    found = series(frame, time=["d", "h"], date_format="%d_%m_%Y %H.%M.%S")
    assert list(found.index) == list(HOURS)


def test_an_array_is_taken_as_it_is(series):
    values = np.c_[DOWN, NOISE, np.arange(ROWS)]
    assert_allclose(series(values), values)
    assert not series.notes


def test_a_frame_s_dates_and_subjects_count_and_its_other_columns_are_series():
    frame = NOISE.assign(
        battery=DOWN, subject=np.repeat(["x", "y"], 48), date=np.tile(HOURS[:48], 2)
    )
    found = read_series(frame)
    assert_allclose(found.loc[1], frame.iloc[48:, :4])
    assert list(found.loc[1].index) == list(HOURS[:48])


def test_a_count_that_overflows_begins_no_recording(series):
    rows = np.arange(600)
    stamps = {"Sample Index": rows % 256, "Timestamp": 1.6e9 + rows // 10 * 0.04}
    found = series(pd.DataFrame(stamps | {"a": np.sin(rows), "b": np.cos(rows)}))
    assert (list(found), list(found.index)) == (["a", "b"], list(rows))

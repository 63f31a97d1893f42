"""One table, as people and programs save it."""

import warnings

import numpy as np
import pandas as pd
import pytest

from netsim import InputError, NetsimWarning, read_series

pytestmark = pytest.mark.filterwarnings("error")

DATES = pd.date_range("2021-03-05", periods=14)
VALUES = (np.random.default_rng(1).normal(size=(14, 3)) * 2000).round(2)


@pytest.fixture
def read(tmp_path):
    def read(text, note=None):
        (tmp_path / "s.csv").write_bytes(text.encode())
        with pytest.warns(NetsimWarning, match=note) if note else warnings.catch_warnings():
            return read_series(tmp_path / "s.csv")

    return read


def table(header="date,a,b,c", *, date="%Y-%m-%d", number=str, sep=",", times=None):
    times = times if times is not None else DATES.strftime(date) if date else [None] * len(DATES)
    rows = (
        sep.join([*([] if time is None else [str(time)]), *map(number, row.tolist())])
        for time, row in zip(times, VALUES, strict=True)
    )
    return "\n".join([header.replace(",", sep), *rows]) + "\n"


def german(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


SAME = {
    "bare CR": table().replace("\n", "\r"),
    "BOM and CRLF": "\ufeff" + table().replace("\n", "\r\n"),
    "title": "Report, 2021\n\n" + table(),
    "details": "Exported:,2021-04-01\nRows:,14\n" + table(),
    "comments": "# made by a logger\n" + table().replace("\n2021-03-08", "\n# reset\n2021-03-08"),
    "header in a comment": "# " + table(sep=" "),
    "units": table("date,a,b,c\n,m,kg,s"),
    "groups": table(",Left,,Right\ndate,a,b,c"),
    "yfinance": table("Price,Close,Close,Close\nTicker,a,b,c\nDate,,,"),
    "empty rows": table().replace("\n", "\n\n") + ",,,\n,,,\n",
    "trailing separator": table().replace("\n", ",\n"),
    "spaces": table(sep=", "),
    "aligned": table(sep="   "),
    "decimal comma": table(number=german, sep=";"),
    "quoted decimal comma": table(number=lambda x: f'"{german(x)}"'),
    "spaced decimal comma": table(number=lambda x: str(x).replace(".", ","), sep=" "),
    "thousands": table(number=lambda x: f'"{x:,}"'),
    "dollars": table(number=lambda x: f"${x}" if x > 0 else f"(${-x})"),
    "minus sign": table(number=lambda x: str(x).replace("-", "−")),
    "day first": table(date="%d/%m/%Y"),
    "month first": table(date="%m/%d/%y"),
    "dots": table(date="%d.%m.%Y"),
    "month name": table(date='"%b %d, %Y"'),
    "month name and time": table(date="%d-%b-%Y %H:%M"),
    "zone's name": table(date="%F %T EST"),
    "compact": table(date="%Y%m%d"),
    "serial": table(times=range(44260, 44274)),
    "epoch": table("timestamp,a,b,c", times=[int(day.timestamp()) * 1000 for day in DATES]),
    "offsets": table(times=[f"{d:%F} 00:00:00-0{5 - (d.day > 14)}:00" for d in DATES]),
}


@pytest.mark.parametrize("spelling", SAME)
def test_spellings_of_one_table(read, spelling):
    frame = read(SAME[spelling])
    assert list(frame.columns) == ["a", "b", "c"]
    assert list(frame.index) == list(DATES)
    np.testing.assert_allclose(frame, VALUES)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (table(",a,b,c", times=range(14)), None),
        (table("a,b,c", times=[f'"{k}"' for k in range(1, 15)]), None),
        (table("#,a,b,c", times=range(1, 15)), None),
        (table("Time (s),a,b,c", times=np.arange(14) * 0.72), None),
        (table("clock,a,b,c", times=[f"{(20 + k) % 24}:30" for k in range(14)]), None),
        (table("quarter,a,b,c", times=pd.period_range("2001Q3", periods=14, freq="Q")), None),
        (
            table(
                "when,a,b,c", times=pd.date_range("2001", periods=14, freq="MS").strftime("%b-%y")
            ),
            None,
        ),
        (table("k,a,b,c", times=range(100, 128, 2)), "'k' only counts the rows"),
        (
            table("year,month,a,b,c", times=[f"{2000 + k // 12},{k % 12 + 1}" for k in range(14)]),
            "'year', 'month'",
        ),
        (
            table(
                "Date,Time,a,b,c",
                times=[f"2020-01-0{1 + k // 8},{k % 8 * 3}:00" for k in range(14)],
            ),
            "'Date', 'Time'",
        ),
        (
            table(",date,a,b,c", times=[f"{k},{day:%F}" for k, day in enumerate(DATES)]),
            "not series",
        ),
        (table("subject,t,a,b,c", times=[f"s{k // 7},{k % 7}" for k in range(14)]), None),
        (table("k,a,b,c", times=[*range(9), *range(20, 25)]), "'k' only counts the rows"),
        (table(",a,b,c", times=[5, 2, 9, 0, 13, 1, 7, 3, 12, 4, 8, 6, 11, 10]), "row numbers"),
        (table("year,week,a,b,c", times=[f"{2000 + k // 9},{k % 9}" for k in range(14)]), "'week'"),
        (table("of,a,b,c", times=["source A"] * 14), "text: 'of'"),
        (table() + "Total,1,2,3\n", "begins 'Total'"),
        (table("a,b,c", date=None) + "Total,2,3\n", "begins 'Total'"),
        (table("date,who,a,b,c", date="%F,Ann"), "text: 'who'"),
        (table() + table().splitlines()[-1], "repeat an earlier one: '2021-03-18'"),
    ],
)
def test_what_is_no_series_is_never_taken_for_one(read, text, note):
    frame = read(text, note)
    assert list(frame.columns) == ["a", "b", "c"]
    np.testing.assert_allclose(frame, VALUES)


@pytest.mark.parametrize(
    "header", ["T,index,time", "0,1,2", "311,205,47", "NA,nan,007", "%up,#2,days"]
)
def test_series_with_misleading_names(read, header):
    frame = read(table(header, date=None), "taken for names" if header[0] == "3" else None)
    assert list(frame.columns) == header.split(",")
    np.testing.assert_allclose(frame, VALUES)


def test_no_header_loses_no_row(read):
    frame = read(table("", date=None), "no header")
    assert list(frame.columns) == ["0", "1", "2"]
    np.testing.assert_allclose(frame, VALUES)


def test_two_header_rows_are_joined_where_neither_is_enough(read):
    frame = read(table("Price,Close,Close,Open\nTicker,A,B,A\nDate,,,"))
    assert list(frame.columns) == ["Close A", "Close B", "Open A"]


def test_a_repeated_name_keeps_both_columns(read):
    assert list(read(table("date,a,a,c"), "'a' as 'a \\(2\\)'").columns) == ["a", "a (2)", "c"]


def test_first_of_the_month_is_told_by_even_spacing(read):
    months = pd.date_range("2019", periods=14, freq="MS")
    for spelling in ("%d/%m/%Y", "%m/%d/%Y"):
        assert list(read(table(times=months.strftime(spelling))).index) == list(months)


def test_hours_with_offsets_run_evenly_through_a_clock_change(read):
    hours = pd.date_range("2021-10-31", periods=14, freq="h", tz="Europe/Paris")
    assert list(read(table(times=hours)).index) == list(hours.tz_convert(None))


def test_empty_cells_never_become_zeros(read):
    frame = read("a,b,c\n1.5,,2\nn/a,4,-\n,,\n#DIV/0!,mq,<1\n2.5,3,5%\n", "'mq' in 'b'")
    nan = np.nan
    expected = [[1.5, nan, 2], [nan, 4, nan], [nan] * 3, [nan, nan, 0.5], [2.5, 3, 0.05]]
    np.testing.assert_array_equal(frame, expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "date,a,b\n01/02/2024,1.5,2\n02/02/2024,2.5,1\n03/02/2024,1,7\n",
            "day or its month first",
        ),
        ("a;b\n1.234;987\n876;2.345\n", "decimals or thousands"),
        (table().replace(str(VALUES[0, 1]), "12O.5"), "'12O.5', in column 'b' and row 1"),
        (table().replace("2021-03-08", "2021-13-08"), "row 4 of the data"),
        (table().replace("2021-03-05", "5th"), "row 1 of the data"),
        (table().replace("2021-03-08", "2021-03-07"), "different rows for 2021-03-07"),
        (table().replace("2021-03-08", "2021-03-08,1"), "line 5 has 5 cells"),
        (table(sep=" ").replace(f" {VALUES[3, 0]}", ""), "line 5 has 3 cells"),
        (table(date="%d marzo %Y!").replace("marzo", "Mrz"), "cannot be read as a date"),
        (
            table(number=lambda x: str(x).replace(".", ",")),
            "header has 4 cells and the rows have 7",
        ),
        ("date,a,b\n", "no rows of numbers"),
    ],
)
def test_doubtful_files_are_refused_with_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)

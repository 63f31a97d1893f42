"""Series files of each format, and the real ones."""

import gzip

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.io import loadmat, savemat

from netsim import InputError, NetsimWarning, read_series

pytestmark = pytest.mark.filterwarnings("error")

DATES = pd.date_range("2021-03-25", periods=20)
VALUES = np.random.default_rng(0).normal(size=(20, 3)).round(4)
FRAME = pd.DataFrame(VALUES, DATES.rename("date"), ["a", "007", "NA"])


def assert_same(found, expected=FRAME):
    assert list(found.columns) == list(expected.columns)
    assert list(found.index) == list(expected.index)
    np.testing.assert_allclose(found, expected, rtol=1e-14)


@pytest.mark.parametrize(
    ("name", "shape", "first", "empty"),
    [
        ("finance-cpt/manyinputs_returns30007000_header.csv", (4000, 25), 0.12999949, 0),
        ("finance-cpt/random-rels_40_1_returns30007000_header.csv", (4000, 25), 0.12999949, 0),
        ("fmri/sim1.mat", (10000, 5), -1.68689769, 0),
        ("fmri/timeseries2.csv", (200, 10), -1.563, 0),
        ("fmri/timeseries6.csv", (1200, 10), -2.691, 0),
        ("molene/temperature.csv", (744, 51), 280.15, 374),
        ("stocks/sp100-daily-returns.csv", (337, 94), 0.023236, 0),
        ("stocks/yfinance-AAPL.csv", (756, 5), 72.7960205078125, 0),
        ("trends/15-terms.csv", (260, 15), 40, 0),
        ("trends/league-of-legends.csv", (219, 1), 0.5, 0),
        ("trends/memecoins.csv", (262, 5), 2, 0),
        ("trends/oil.csv", (260, 1), 49, 0),
        ("trends/recession.csv", (260, 1), 7, 0),
    ],
)
def test_real_files(data, name, shape, first, empty):
    frame = read_series(data / "series" / name)
    assert frame.shape == shape
    assert frame.iloc[0, 0] == pytest.approx(first)
    assert frame.isna().sum().sum() == empty


def test_a_real_file_that_is_newest_first_is_turned(data):
    path = data / "series/stocks/alphavantage-daily_IBM.csv"
    with pytest.warns(NetsimWarning, match="newest first"):
        found = read_series(path)
    assert_same(found, pd.read_csv(path, index_col=0, parse_dates=True).iloc[::-1])


def test_real_subjects_are_told_apart(data):
    path = data / "series/fmri/sim2.mat"
    np.testing.assert_array_equal(read_series(path).loc[1], loadmat(path)["ts"][200:400])


WRITERS = {
    "a.csv": FRAME.to_csv,
    "a.TSV": lambda path: FRAME.to_csv(path, sep="\t"),
    "a.txt": lambda path: FRAME.to_csv(path, sep=" "),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_csv().encode())),
    "a.csv.zip": FRAME.to_csv,
    "a.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    "a.dta": lambda path: FRAME.set_axis(list("abc"), axis=1).to_stata(path),
    "a.parquet": lambda path: pytest.importorskip("pyarrow") and FRAME.to_parquet(path),
    "variables.nc": lambda path: FRAME.to_xarray().to_netcdf(path),
    "array.nc": lambda path: xr.DataArray(FRAME, name="y").T.to_netcdf(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats_with_labels(tmp_path, name):
    WRITERS[name](tmp_path / name)
    labels = list("abc") if name == "a.dta" else FRAME.columns
    assert_same(read_series(tmp_path / name), FRAME.set_axis(labels, axis=1))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.npy", lambda path: np.save(path, VALUES)),
        ("a.npz", lambda path: np.savez(path, y=VALUES, rate=2.0)),
        ("a.mat", lambda path: savemat(path, {"y": VALUES, "rate": 2.0, "who": "me"})),
    ],
)
def test_formats_without_labels(tmp_path, name, write):
    write(tmp_path / name)
    assert_same(read_series(tmp_path / name), pd.DataFrame(VALUES, columns=["0", "1", "2"]))


def test_one_of_several_arrays_or_sheets_must_be_named(tmp_path):
    savemat(tmp_path / "a.mat", {"y": VALUES, "z": -VALUES})
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        FRAME.to_excel(book, sheet_name="y")
        (-FRAME).to_excel(book, sheet_name="z")
    xr.Dataset({"y": FRAME, "z": -FRAME}).to_netcdf(tmp_path / "a.nc")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="'y', 'z'; name one as variable"):
            read_series(path)
        with pytest.raises(InputError, match=r"has no (variable|sheet) 'w'"):
            read_series(path, variable="w")
        np.testing.assert_allclose(read_series(path, variable="z"), -VALUES)


@pytest.mark.parametrize(
    "source",
    [
        FRAME,
        FRAME.reset_index(),
        FRAME.to_period(),
        FRAME.tz_localize("Europe/Paris"),
        FRAME.set_axis(DATES.strftime("%d %b %Y")),
        FRAME.set_axis(DATES.date),
        FRAME.astype("Float64"),
        FRAME.astype(str),
        pd.concat({"Close": FRAME}, axis=1),
        FRAME.to_xarray(),
        xr.DataArray(FRAME).T,
    ],
)
def test_objects(source):
    assert_same(read_series(source))


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.arange(20) ** 2, name="depth"),
        pd.Index(VALUES[:, 0], name="T"),
        pd.MultiIndex.from_product([[7, 3], range(10)], names=["mouse", "k"]),
        pd.MultiIndex.from_product([["x", "y"], DATES[:10]]),
        pd.to_timedelta(range(20), unit="s"),
    ],
)
def test_no_index_becomes_a_series_or_upsets_the_order(index):
    np.testing.assert_array_equal(read_series(FRAME.set_axis(index)), VALUES)


def test_masked_and_absent_values_are_missing():
    masked = np.ma.masked_greater(VALUES, 1)
    assert read_series(masked).isna().to_numpy().tolist() == (VALUES > 1).tolist()
    assert read_series({"a": [1, None, 2], "b": [3, 1, pd.NA]}).isna().sum().tolist() == [1, 1]


def test_the_result_never_shares_changes_with_the_source():
    values = VALUES.copy()
    frame = read_series(values)
    frame.iloc[0, 0] = 99
    np.testing.assert_array_equal(values, VALUES)


def test_dates_across_the_top_are_turned(tmp_path):
    FRAME.rename(columns={"007": "b", "NA": "c"}).T.to_csv(tmp_path / "a.csv")
    with pytest.warns(NetsimWarning, match="dates across the top"):
        assert_same(read_series(tmp_path / "a.csv"), FRAME.set_axis(list("abc"), axis=1))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "nc", "npy", "mat", "parquet", "dta", "csv.gz"])
@pytest.mark.parametrize("contents", [b"", b"\x89PNG\r\n\x1a\n" + bytes(range(256))])
def test_a_file_that_is_not_what_it_says_is_named(tmp_path, suffix, contents):
    (tmp_path / f"bad.{suffix}").write_bytes(contents)
    with pytest.raises(InputError, match=f"bad.{suffix}"):
        read_series(tmp_path / f"bad.{suffix}")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros((4, 3, 2, 2)), r"shape \(4, 3, 2, 2\)"),
        (xr.DataArray(np.zeros((4, 3, 2)), dims=["time", "lat", "lon"]), "time, lat, lon"),
        ([[1, 2], [3]], "same number of rows"),
        (3, "got int"),
        (pd.DataFrame(), "no rows"),
        ("absent.csv", "no file absent.csv"),
    ],
)
def test_objects_that_are_no_series(source, cause):
    with pytest.raises(InputError, match=cause):
        read_series(source)

"""Codes and flags among the values, and what stands above and below a table."""

import zipfile

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose

from netsim import InputError

RNG = np.random.default_rng(4)
DAYS = pd.date_range("2021-03-10", periods=40, name="date")
CLEAN = pd.DataFrame(RNG.normal(20, [2, 5, 45], (40, 3)).round(2), DAYS, list("abc"))
GAPS = np.arange(120).reshape(40, 3) % 11 == 0


@pytest.mark.parametrize("code", [-99, -99.99, -200, -999, -7999, -9999, 999.9, 9999, -32768, 1e20])
def test_a_code_is_judged_over_the_whole_table(series, code):
    coded = CLEAN.mask(GAPS, code)
    assert_allclose(series(coded.reset_index()), CLEAN.mask(GAPS))
    assert "is taken as missing, in 'a', 'b', 'c'" in series.notes
    assert_allclose(series(coded.to_numpy("f4")), CLEAN.mask(GAPS), rtol=1e-6)
    assert_allclose(series(coded, missing="none"), coded)


def test_one_code_may_hide_another(series):
    coded = CLEAN.mask(GAPS, -99.99)
    coded.iloc[0] = -999
    assert series(coded).isna().to_numpy().sum() == GAPS[1:].sum() + 3


def test_a_code_of_one_column_may_be_measured_in_another(series):
    buoy = CLEAN.assign(a=CLEAN.a.mask(GAPS[:, 0], 999), c=np.r_[999, RNG.integers(990, 1020, 39)])
    assert series(buoy).isna().sum().tolist() == [GAPS[:, 0].sum(), 0, 0]


@pytest.mark.parametrize(
    "values",
    [
        RNG.integers(0, 100, 400),
        np.tile([-100, 100], 20),
        np.tile([0, 99], 20),
        np.r_[RNG.normal(size=39), -300],
        RNG.normal(0, 150, 400).clip(-200).round(),
        np.exp(RNG.normal(46, 1, 40)),
    ],
)
def test_what_is_measured_is_no_code(series, values):
    assert not series(pd.DataFrame({"x": values, "y": values[::-1]})).isna().any(axis=None)


def test_the_user_may_name_codes(series):
    found = series("a,b\n0,0\n1.5,X1\n-1,2.5\n", missing=["a=0", -1, "X1"])
    assert_allclose(found, [[np.nan, 0], [1.5, np.nan], [np.nan, 2.5]])
    assert not series.notes


def test_the_flags_of_a_statistical_office(series):
    text = "unit,geo\\TIME\t2001 \t2002 \t2003 \t2004 \n"
    text += "PC,XA\t1.5 b\t: \t2.5 e\t3.5 ep\nPC,XB\t: c\t4 \t5.5 (p)\t1 \n"
    assert_allclose(series(text).T, [[1.5, np.nan, 2.5, 3.5], [np.nan, 4, 5.5, 1]])
    assert "4 numbers without a flag" in series.notes


def test_rows_of_settings_below_the_header(series):
    header, *rows = CLEAN.to_csv().splitlines()
    assert_allclose(series("\n".join([header, "factors,1,0,1", "Transform:,5,2,1", *rows])), CLEAN)
    assert "'factors" in series.notes and "'Transform:" in series.notes


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("second", [CLEAN[:4], CLEAN[:4].assign(d=1.5), CLEAN[:4][["a", "b"]]])
def test_a_second_table_is_left_out_unless_it_is_asked_for(series, second, separator):
    first, below = CLEAN.to_csv(sep=separator), (-second).to_csv(sep=separator)
    text = f"Returns\n\n{first}\n Annual figures \n{below}\nCopyright 2021 Nobody\n"
    assert_allclose(series(text), CLEAN)
    assert "ends at line 43" in series.notes
    assert_allclose(series(text, header=46), -second)


def test_a_header_may_come_again(series):
    for between in ("", "\n"):
        assert_allclose(series(CLEAN[:20].to_csv() + between + CLEAN[20:].to_csv()), CLEAN)


def test_a_blank_line_between_groups_ends_no_table(series):
    long = CLEAN.reset_index().melt("date").assign(unit="m", kind="x")
    text = long[["variable", "unit", "kind", "date", "value"]].to_csv(index=False)
    assert_allclose(series(text.replace("\nb,m,x,2021-03-10", "\n\nb,m,x,2021-03-10")), CLEAN)


def netcdf(path, time_units, **units):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", 40)
        file.createVariable("time", "i4", "time").units = time_units
        file["time"][:] = range(40)
        for label, kind in zip("abc", ("f4", "f8", "i2"), strict=True):
            file.createVariable(label, kind, "time")[1:] = CLEAN[label][1:].round()
            file[label].units = units.get(label, "m")
    return path


@pytest.mark.parametrize(
    ("units", "times"),
    [
        ("days since 2021-03-10", DAYS),
        ("months since 1960-01-01", pd.date_range("1960", periods=40, freq="MS")),
        ("years since 1960-1-1 00:00:00", pd.date_range("1960", periods=40, freq="YS")),
        ("steps since the start", range(40)),
        ("days", range(40)),
    ],
)
def test_netcdf_times_amounts_and_default_fill(series, tmp_path, units, times):
    found = series(netcdf(tmp_path / "a.nc", units, b="days"))
    assert list(found.index) == list(times)
    assert found.iloc[0].isna().all()
    assert_allclose(found[1:], CLEAN[1:].round())
    assert "default fill" in series.notes


def test_a_variable_that_xarray_made_a_duration_is_no_clock(series):
    dataset = CLEAN.to_xarray()
    dataset["b"] = xr.Variable(
        "date", pd.to_timedelta(CLEAN.b, unit="D"), encoding={"units": "days"}
    )
    assert_allclose(series(dataset), CLEAN)


def test_a_strict_workbook(series, tmp_path):
    CLEAN.to_excel(tmp_path / "a.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "a.xlsx") as usual,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as strict,
    ):
        for name in usual.namelist():
            content = usual.read(name).decode()
            for part in ("spreadsheetml", "officeDocument"):
                content = content.replace(
                    f"schemas.openxmlformats.org/{part}/2006", f"purl.oclc.org/ooxml/{part}"
                )
            strict.writestr(name, content.replace("<workbook ", '<workbook conformance="strict" '))
    assert_allclose(series(tmp_path / "b.xlsx"), CLEAN)


def test_a_sheet_may_mix_numbers_with_text_that_has_a_decimal_comma(series, tmp_path):
    CLEAN.assign(b=[str(x).replace(".", ",") for x in CLEAN.b]).to_excel(tmp_path / "a.xlsx")
    assert_allclose(series(tmp_path / "a.xlsx"), CLEAN)
    with pytest.raises(InputError, match="no sheet 'b'"):
        series(tmp_path / "a.xlsx", variable="b")


def test_a_header_that_looks_like_data_and_a_code_with_a_decimal_comma(series):
    found = series("# probes\n0,5;1,5\n2,5;-9,5\n3,5;4,5\n", header=True, missing="-9,5")
    assert list(found) == ["0,5", "1,5"]
    assert_allclose(found, [[2.5, np.nan], [3.5, 4.5]])

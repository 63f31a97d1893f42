"""Long tables, series in rows, recordings, and several files."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from scipy.io import savemat

from netsim import InputError, read_series

pytestmark = pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")

RNG = np.random.default_rng(3)
NAMES = ["Oz", "Mu", "Ys"]
DAYS = pd.date_range("2021-03-10", periods=24, name="date")
WIDE = pd.DataFrame(RNG.normal(size=(24, 3)).round(3), DAYS, NAMES)
LONG = WIDE.reset_index().melt("date", var_name="site", value_name="level")
YEARS = range(1990, 2014)
CUBE = RNG.normal(size=(4, 24, 3))


@pytest.mark.parametrize(
    "long",
    [
        LONG,
        LONG.sort_values("date", kind="stable"),
        LONG.sample(frac=1, random_state=0),
        LONG.reset_index(),
        LONG.assign(updated="2024-03-14", date=np.tile(YEARS, 3)).rename(
            columns={"date": "TIME_PERIOD"}
        ),
        LONG.assign(
            code=LONG.site.str.upper(), unit="m", lat=LONG.site.str.len() + np.repeat([1, 2, 3], 24)
        ),
        LONG.rename(columns={"level": "value"}).assign(error=RNG.random(72)),
        LONG.assign(date=np.tile(YEARS, 3)).rename(columns={"date": "Year"}),
        LONG.assign(date=np.tile(YEARS, 3)).rename(columns={"date": "survey"}).reset_index(),
        LONG.assign(date=np.tile(range(24), 3)).rename(columns={"date": "t"}),
        LONG.assign(date=np.tile(range(24), 3)).rename(columns={"date": "wave"}),
    ],
)
def test_a_long_table_is_the_wide_one(series, long):
    assert_allclose(series(long)[NAMES], WIDE)
    assert "long table" in series.notes
    assert read_series(long).shape == WIDE.shape


@pytest.mark.parametrize("levels", [["date", "site"], ["site", "date"]])
def test_a_long_frame_may_have_its_keys_as_an_index(levels):
    assert_allclose(read_series(LONG.set_index(levels)), WIDE)


def test_a_panel_has_a_series_for_each_name_and_quantity(series):
    panel = LONG.assign(date=np.tile(YEARS, 3), flow=-LONG.level).rename(columns={"date": "Year"})
    found = series(panel.drop(5))
    assert list(found) == [f"{value} {name}" for value in ("level", "flow") for name in NAMES]
    assert_allclose(found.iloc[6:, 3:], -WIDE[6:])
    assert found.isna().sum().tolist() == [1, 0, 0] * 2
    assert list(series(panel, value="flow")) == NAMES
    assert "'level'" in series.notes
    assert series(panel, recording="site").index.levshape == (3, 24)


def test_names_may_be_numbers_or_span_columns(series):
    assert list(series(LONG.assign(site=np.repeat([17, 4, 230], 24)))) == ["17", "4", "230"]
    two = pd.concat([LONG.assign(depth="top"), LONG.assign(depth="bed", level=-LONG.level)])
    assert_allclose(series(two)["Mu bed"], -WIDE.Mu)


def test_a_long_table_may_have_recordings(series):
    both = pd.concat([LONG.assign(subject=1), LONG.assign(subject=2, level=-LONG.level)])
    for table in (both, both.sort_values("date", kind="stable")):
        assert_allclose(series(table).loc[1], -WIDE)


def test_two_values_for_one_time_and_name_are_refused(series):
    with pytest.raises(InputError, match=r"different rows for 2021-03-10 and 'Oz'.*--name"):
        series(pd.concat([LONG, LONG[:1].assign(level=9.0)]))


def test_stretches_of_a_count_are_recordings_and_so_are_interleaved_subjects(series):
    stacked = pd.DataFrame(CUBE.reshape(-1, 3)).add_prefix("r").assign(t=np.tile(range(24), 4))
    mice = np.repeat(list("wxyz"), 24)
    for table in (
        stacked,
        stacked.assign(mouse=mice),
        stacked.assign(subject=mice).sort_values("t", kind="stable"),
    ):
        assert_allclose(series(table).loc[2], CUBE[2])


@pytest.mark.parametrize(
    ("corner", "headings", "first"),
    [
        ("place", DAYS.strftime("%m/%d/%y"), DAYS[0]),
        ("country", [f"gdp_{year}" for year in YEARS], pd.Timestamp("1990")),
        ("country", [f"X{year}" for year in YEARS], pd.Timestamp("1990")),
        ("country", [f"{year} [YR{year}]" for year in YEARS], pd.Timestamp("1990")),
        ("time", range(0, 240, 10), 0),
        ("gene", [f"{hour}h" for hour in range(2, 50, 2)], 2),
        ("item", [f"d_{day}" for day in range(1, 25)], 1),
    ],
)
def test_times_across_the_top(series, corner, headings, first):
    turned = WIDE.set_axis(headings).T.rename_axis(corner).assign(lat=[1.5, 2.5, 3.5])
    for found in (read_series(turned), series(turned.reset_index())):
        assert (list(found), found.index[0]) == (NAMES, first)
        assert_allclose(found, WIDE)
    assert "'lat'" in series.notes


def test_rows_are_named_by_the_fewest_columns_that_tell_them_apart(series):
    turned = WIDE.set_axis(DAYS.strftime("%F")).T.reset_index(drop=True)
    names = pd.DataFrame({"state": [None, "N", "S"], "country": ["Oz", "Mu", "Mu"], "unit": "m"})
    assert list(series(pd.concat([names, turned], axis=1))) == ["Oz", "Mu N", "Mu S"]


def test_a_flag_for_each_year_and_a_row_with_no_values(series):
    turned = WIDE.set_axis([f"Y{year}" for year in YEARS]).T
    flagged = turned.assign(**{f"Y{year}F": "A" for year in YEARS}).sort_index(axis=1)
    assert_allclose(series(flagged.reset_index()), WIDE)
    turned.iloc[0] = np.nan
    assert list(series(turned.reset_index())) == NAMES


def test_two_quantities_across_the_top(series):
    blocks = [x.set_axis([f"{q}_{year}" for year in YEARS]) for q, x in (("a", WIDE), ("b", -WIDE))]
    assert_allclose(series(pd.concat(blocks).T.reset_index())["b Mu"], -WIDE.Mu)


def test_rows_of_series_that_the_file_cannot_tell(series, tmp_path):
    rows = WIDE.to_numpy().T
    savemat(tmp_path / "a.mat", {"tc": rows})
    np.savez(tmp_path / "a.npz", x=rows, network=np.eye(3))
    np.savetxt(tmp_path / "a.txt", rows)
    WIDE.set_axis([f"GSM{k}" for k in range(24)]).T.to_csv(tmp_path / "a.csv")
    for source in (*tmp_path.iterdir(), rows):
        with pytest.raises(InputError, match="--transpose"):
            series(source)
        assert_allclose(series(source, transpose=True), WIDE)
        assert_allclose(series(source, transpose=False), rows)


def test_many_genes_under_a_few_numbered_samples_are_refused(series):
    genes = pd.DataFrame(RNG.normal(size=(40, 5)), [f"g{k}" for k in range(40)], [0, 5, 15, 30, 60])
    with pytest.raises(InputError, match="--transpose"):
        series(genes.to_csv())
    assert list(series(genes.to_csv(), transpose=True).index) == [0, 5, 15, 30, 60]


def test_many_series_in_memory_are_no_reason_to_refuse():
    values = RNG.normal(size=(30, 900))
    assert_allclose(read_series(values), values)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (CUBE, {}),
        (list(CUBE), {}),
        (CUBE.tolist(), {}),
        ([pd.DataFrame(each, DAYS, NAMES) for each in CUBE], {}),
        (CUBE.transpose(0, 2, 1), {"transpose": True}),
        (list(CUBE.transpose(0, 2, 1)), {"transpose": True}),
        (CUBE.transpose(1, 2, 0), {"time": 0}),
        (CUBE.transpose(2, 1, 0), {"recording": 2, "time": 1}),
        (xr.DataArray(CUBE, dims=["trial", "time", "region"]).T, {}),
        (xr.DataArray(CUBE, dims=["mouse", "time", "region"]), {"recording": "mouse"}),
    ],
)
def test_recordings(source, options):
    found = read_series(source, **options)
    assert found.index.levshape == (4, 24)
    assert_allclose(found.loc[3], CUBE[3])


def test_recordings_may_differ_in_length_but_not_in_series():
    assert read_series([CUBE[0], CUBE[1, :10]]).groupby(level=0).size().tolist() == [24, 10]
    with pytest.raises(InputError, match="the same series"):
        read_series([CUBE[0], CUBE[1, :, :2]])


def test_an_array_with_its_recordings_last_is_not_misread(tmp_path):
    savemat(tmp_path / "a.mat", {"y": CUBE.transpose(1, 2, 0)})
    with pytest.raises(InputError, match="--recording"):
        read_series(tmp_path / "a.mat")
    assert_allclose(read_series(tmp_path / "a.mat", recording=2).loc[1], CUBE[1])


def saved(folder, **frames):
    for stem, frame in frames.items():
        frame.to_csv(folder / f"{stem}.csv", index=frame.index.name is not None)
    return [folder / f"{stem}.csv" for stem in frames]


def test_files_are_joined_by_date(series, tmp_path):
    price = {name: WIDE[[name]].set_axis(["price"], axis=1) for name in NAMES}
    found = series(saved(tmp_path, Oz=price["Oz"][2:], Mu=price["Mu"][::-1], Ys=price["Ys"]))
    assert list(found) == NAMES
    assert_allclose(found[2:], WIDE[2:])
    assert found.isna().sum().tolist() == [2, 0, 0]
    both = saved(tmp_path, up=WIDE, down=-WIDE)
    assert_allclose(series(both)["Mu down"], -WIDE.Mu)
    assert_allclose(series(both, recording="file").loc[1], -WIDE)


def test_files_that_follow_on_or_have_no_dates(series, tmp_path):
    assert_allclose(series(saved(tmp_path, late=WIDE[12:], early=WIDE[:12])), WIDE)
    plain = WIDE.reset_index(drop=True)
    assert_allclose(series(saved(tmp_path, a=plain, b=-plain[:9])).loc[1], -plain[:9])
    assert_allclose(series(saved(tmp_path, a=plain[["Oz"]], b=plain[["Mu", "Ys"]])), plain)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (WIDE[["Mu"]].shift(freq="12h"), "no time in common"),
        (WIDE[["Mu"]].reset_index(drop=True), "only one has dates"),
    ],
)
def test_files_that_cannot_be_joined(tmp_path, other, cause):
    with pytest.raises(InputError, match=cause):
        read_series(saved(tmp_path, a=WIDE[["Oz"]], b=other))


def test_the_last_series_of_a_long_table_may_be_called_like_a_total(series):
    long = LONG.assign(t=np.tile(range(24), 3), site=LONG.site.replace("Ys", "mean flow"))
    assert_allclose(series(long[["site", "t", "level"]]), WIDE)

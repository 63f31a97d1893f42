"""From tables to a signal: gaps, inputs, truth and the notes about them."""

import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pandas.tseries.holiday import USFederalHolidayCalendar

from netsim import Graph, InputError
from netsim.logbook import Logbook
from netsim.measured.calendar import WIDEST_GAP
from netsim.measured.chance import explained
from netsim.measured.data import MeasuredData
from netsim.measured.truth import note_if_transposed

RETURNS = "_returns30007000_header.csv"


def noise(index, columns="abc", seed=0):
    values = np.random.default_rng(seed).normal(size=(len(index), len(columns)))
    return pd.DataFrame(values, index, list(columns))


def load(series, **keys):
    """The series and inputs that an estimator sees, the truth, and the notes as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        signal, truth = MeasuredData(series=series, prepare=False, **keys).load()
    assert {each.category.__name__ for each in caught} <= {"NetsimWarning"}
    seen = signal.probe(np.arange(len(signal.labels))).series()
    seen = pd.DataFrame(seen, columns=signal.labels)
    inputs = np.concatenate(list(signal.input_blocks())) if "inputs" in keys else None
    return seen, inputs, truth, "\n".join(str(each.message) for each in caught)


def empty_rows(series):
    return np.flatnonzero(series.isna().all(axis=1)).tolist()


@pytest.mark.parametrize("freq", ["h", "D", "W", "MS", "ME", "BME", "QS", "YS", "100ms"])
def test_a_skipped_date_is_a_missing_row(freq):
    frame = noise(pd.date_range("2001-01-01", periods=60, freq=freq))
    assert load(frame)[3] == ""
    seen, _, _, notes = load(frame.drop(frame.index[[10, 30, 31]]))
    assert empty_rows(seen) == [10, 30, 31]
    assert "skips 3 rows" in notes


def test_a_skipped_row_number_is_a_missing_row():
    assert empty_rows(load(noise(range(40)).drop([7, 8]))[0]) == [7, 8]


def test_weekends_and_holidays_are_no_gaps_but_a_lost_month_is():
    days = pd.bdate_range(
        "2018", "2020", freq="C", holidays=USFederalHolidayCalendar().holidays().tolist()
    )
    seen, _, _, notes = load(noise(days))
    closed = len(pd.bdate_range(days[0], days[-1])) - len(days)
    assert (len(seen), notes) == (
        len(days),
        f"the series: lags run across weekends, and {closed} presumed holidays",
    )
    seen, _, _, notes = load(noise(days[(days.year != 2019) | (days.month != 8)]))
    assert len(empty_rows(seen)) == 23  # August, and Labor Day
    assert "the first after 2019-07-31" in notes


def test_uneven_times_are_taken_in_turn():
    times = pd.Timestamp("2020") + pd.to_timedelta(noise(range(200)).a.abs().cumsum(), unit="h")
    seen, _, _, notes = load(noise(pd.DatetimeIndex(times)))
    assert len(seen) == 200
    assert "unevenly spaced" in notes


def test_recordings_are_kept_apart_and_each_centred():
    first, second = noise(range(20)), noise(range(20), seed=1) + 100
    seen, _, _, notes = load(pd.concat([first, second]))
    assert empty_rows(seen) == list(range(20, 20 + WIDEST_GAP))
    np.testing.assert_allclose(seen.iloc[-20:], second - second.mean())
    assert "stacks 2 recordings" in notes


def test_transforms_take_no_difference_across_a_gap():
    prices = np.exp(noise(pd.date_range("2020", periods=30)))
    prices.iloc[12] = np.nan
    for transform, expected in (("diff", prices.diff()), ("log-return", np.log(prices).diff())):
        np.testing.assert_allclose(load(prices.dropna(), transform=transform)[0], expected[1:])
    with pytest.raises(InputError, match=r"positive values.*'b'"):
        load(prices.assign(b=prices.b - 1), transform="log-return")


def test_useless_columns_and_missing_cells_are_named():
    frame = noise(range(50)).assign(flat=0.1, again=lambda f: f.a, none=np.nan, who="me")
    frame.loc[[3, 9], "c"] = np.nan
    seen, _, _, notes = load(frame)
    assert list(seen) == ["a", "b", "c"]
    for said in ("constant: 'flat'", "'again' (of 'a')", "empty: 'none'", "text: 'who'", "'c' (2)"):
        assert said in notes


def test_columns_and_window():
    frame = noise(pd.date_range("2020", periods=90), ["x1", "x2", "x3", "y"])
    keys = {"columns": ("y", "x*"), "exclude": ("x2",), "start": "2020-01-20", "end": "2020-02"}
    seen = load(frame, **keys)[0]
    assert list(seen) == ["y", "x1", "x3"]
    np.testing.assert_array_equal(seen, frame.loc["2020-01-20":"2020-02-29", list(seen)])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"exclude": ("A",)}, "did you mean 'a'"),
        ({"columns": ("a",)}, "1 usable series"),
        ({"start": "2021"}, "runs from 2020-01-01 to 2020-01-30"),
        ({"end": "01/02/2020"}, "a date such as"),
        ({"inputs": (noise(pd.date_range("2019", periods=9)),)}, "covers no row"),
        ({"inputs": (np.ones((29, 2)),)}, "29 rows and the series has 30"),
        ({"inputs": (np.ones((30, 2)),)}, "no input is left"),
        ({"truth": [("a", "d")]}, "names 'd'"),
        ({"truth": [(0, 3)]}, "numbers 0 to 3, for 3 series"),
        ({"truth": 5}, "list of"),
    ],
)
def test_bad_keys_name_the_cause(keys, cause):
    with pytest.raises(InputError, match=cause):
        load(noise(pd.date_range("2020", periods=30)), **keys)


def test_a_weekly_or_monthly_input_covers_the_period_that_starts_at_its_date():
    days = pd.bdate_range("2020-01-01", "2020-06-30")
    weekly = noise(pd.date_range("2019-12-29", "2020-06-21", freq="W-SUN"), "w", 1)
    monthly = noise(pd.date_range("2019-11-01", "2020-06-01", freq="MS"), "m", 2)
    weekly = weekly.drop(pd.Timestamp("2020-02-02"))
    _, inputs, _, notes = load(noise(days), inputs=(weekly, monthly))
    sundays = days - pd.to_timedelta(days.day_of_week + 1, unit="D")
    np.testing.assert_array_equal(inputs[:, 0], weekly.w.reindex(sundays))
    np.testing.assert_array_equal(inputs[:, 1], monthly.m[days.to_period("M").to_timestamp()])
    assert "7 of the 130 rows of the series lack an input" in notes


def test_a_finer_input_is_averaged():
    daily = noise(pd.date_range("2020", "2021-12-31"), "z", 1)
    inputs = load(noise(pd.date_range("2020", periods=24, freq="MS")), inputs=(daily,))[1]
    np.testing.assert_allclose(inputs, daily.resample("MS").mean())


def test_the_explained_share_is_that_of_least_squares():
    inputs = noise(range(400), "uv", 1).to_numpy()
    series = noise(range(400)).to_numpy() * [1, 2, 3] + inputs[:, :1]
    fits = [sm.OLS(column, sm.add_constant(inputs)).fit() for column in series.T]
    result = explained(series, inputs)
    assert result.explained_share == pytest.approx(np.mean([fit.rsquared for fit in fits]))
    assert (result.chance_p_value, result.doubt) == (1 / 200, None)


def test_unrelated_slow_inputs_seldom_pass_for_causes():
    rng = np.random.default_rng(0)
    slow = lambda k: pd.DataFrame(rng.normal(size=(300, k))).ewm(alpha=0.1).mean()[50:].to_numpy()  # noqa: E731
    passed = [explained(slow(6), slow(2)).chance_p_value <= 0.05 for _ in range(200)]
    assert np.mean(passed) < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 200)


def test_each_call_gives_the_notes_and_figures_of_one_preparation():
    data = MeasuredData(series=noise(range(99)), inputs=(noise(range(99), "z", 3),))
    signals = []
    for _ in range(2):
        with pytest.warns(UserWarning, match="no better than chance"), Logbook() as trial:
            signals.append(data.load()[0])
        assert trial.recorded["chance_p_value"] > 0.05
    assert signals[0] is signals[1]


@pytest.mark.parametrize(
    "truth",
    [
        [("d", "a"), ("b", "c")],
        [("D", "A"), ("B", "C")],
        [(3, 0), (1, 2)],
        [(4, 1), (2, 3)],
        nx.DiGraph(["da", "bc"]),
        pd.DataFrame({"target": ["a", "c"], "source": ["d", "b"]}),
    ],
)
def test_the_truth_is_laid_over_the_columns_that_are_used(truth):
    _, _, graph, notes = load(noise(range(20), "abcd"), truth=truth, exclude=("b",))
    assert list(graph.to_networkx().edges) == [("d", "a")]
    assert list(graph.labels) == ["a", "c", "d"]
    assert "left out 1 edge" in notes


@pytest.mark.parametrize(
    ("series", "truth", "edges", "one"),
    [
        (f"finance-cpt/random-rels_20_1A{RETURNS}", "random-rels_20_1A.csv", 18, ("S2", "S23")),
        (f"finance-cpt/manyinputs{RETURNS}", "manyinputs.csv", 6, ("S1", "S5")),
        ("fmri/timeseries2.csv", "sim2_gt_processed.csv", 11, ("1", "0")),
        ("fmri/sim2.mat", "sim2.mat", 11, ("0", "1")),
    ],
)
def test_real_truth_files(data, series, truth, edges, one):
    path = data / "series" / series
    graph = load(path, truth=path.with_name(truth))[2].to_networkx()
    assert graph.number_of_edges() == edges
    assert graph.has_edge(*one)


def test_a_spoilt_number_matters_only_in_a_column_that_is_used(tmp_path):
    frame = noise(range(20), "abcd").astype(object).assign(who="me")
    frame.loc[4, "b"] = "12O.5"
    frame.to_csv(path := tmp_path / "s.csv")
    assert list(load(path, exclude=("b", "who"))[0]) == ["a", "c", "d"]
    assert list(load(path, columns=("a", "d"))[0]) == ["a", "d"]
    other = noise(range(20), "xyz", 1)
    assert load(other, inputs=(path,), exclude=("b",))[1].shape == (20, 3)
    for keys in ({"series": path}, {"series": other, "inputs": (path,)}):
        with pytest.raises(InputError, match=r"'12O.5', in column 'b' and row 5"):
            load(**keys, exclude=("a",))


MATRIX = np.array([[0, 0, 0], [0, 0, 1], [1, 0, 0]])


@pytest.mark.parametrize(
    "truth",
    [
        pd.DataFrame({"Effect": ["c", "a"], "Cause": ["b", "c"]}),
        pd.DataFrame({"source": list("bca"), "target": list("cab"), "weight": [1, 1, 0]}),
        pd.DataFrame({"who": ["b", "c"], "whom": ["c", "a"]}, [7, 3]),
        pd.DataFrame(MATRIX, list("abc"), list("abc")),
        pd.DataFrame(MATRIX, columns=list("abc")),
        pd.DataFrame(MATRIX, list("abc"), list("abc")).reset_index(),
        MATRIX,
        MATRIX.tolist(),
        0.5 * MATRIX,
        np.array([[1.0, 2.0], [2.0, 0.0]]),
    ],
)
def test_a_table_of_truth_means_what_it_would_in_a_file(truth):
    graph = load(noise(range(20)), truth=truth)[2]
    assert set(graph.to_networkx().edges) == {("b", "c"), ("c", "a")}


def test_a_column_of_times_takes_no_column_number(tmp_path):
    table = np.c_[np.arange(20) / 2, noise(range(20))]
    np.savetxt(tmp_path / "s.txt", table)
    for series in (table, tmp_path / "s.txt"):
        seen, _, graph, _ = load(series, truth=[(1, 2)])
        [(cause, effect)] = graph.to_networkx().edges
        np.testing.assert_allclose(seen[[cause, effect]], table[:, 2:])


def test_a_straight_line_in_an_array_keeps_its_number_and_is_left_out():
    seen, _, _, notes = load(np.c_[np.arange(20, 0, -1), noise(range(20))])
    np.testing.assert_allclose(seen[["1", "2", "3"]], noise(range(20)))
    assert "left out as a straight line: '0'" in notes


def test_each_file_has_its_own_options(tmp_path):
    frame = noise(pd.date_range("2020", periods=30))
    frame.to_csv(series := tmp_path / "s.csv", sep=":")
    frame[["a"]].add_prefix("é").to_csv(inputs := tmp_path / "i.csv", encoding="cp1252")
    (truth := tmp_path / "t.txt").write_text("a b 1\nb c 0\n")
    keys = {"inputs": (inputs,), "truth": truth, "separator": ":"}
    with pytest.raises(InputError, match=r"^i.csv.*--inputs-encoding \(inputs_encoding=\)"):
        load(series, **keys)
    keys["inputs_encoding"] = "cp1252"
    with pytest.raises(InputError, match=r"^t.txt.*--truth-weight 2"):
        load(series, **keys)
    with pytest.raises(InputError, match=r"^truth_decimal must be"):
        load(series, **keys, truth_decimal=";")
    seen, given, graph, _ = load(series, **keys, truth_weight=2, truth_transpose=True)
    np.testing.assert_allclose(np.c_[seen, given], frame[list("abca")])
    assert list(graph.to_networkx().edges) == [("b", "a")]


@pytest.mark.parametrize("truth", [MATRIX.T, [("c", "b"), ("a", "c")], nx.DiGraph(["cb", "ac"])])
def test_any_truth_may_be_transposed(truth):
    graph = load(noise(range(20)), truth=truth, truth_transpose=True)[2]
    assert set(graph.to_networkx().edges) == {("b", "c"), ("c", "a")}


def test_a_truth_that_scores_far_better_transposed_is_named():
    rng = np.random.default_rng(0)
    truth = Graph.from_networkx(nx.gn_graph(12, seed=0))
    joined = truth.adjacency.toarray()
    with pytest.warns(UserWarning, match=r"AUC 1.00, against 0.\d\d.*--truth-transpose"):
        note_if_transposed(joined.T + rng.random((12, 12)), truth)
    with warnings.catch_warnings(action="error"):
        note_if_transposed(joined + rng.random((12, 12)), truth)
        note_if_transposed(joined + joined.T, truth)
        for _ in range(100):
            note_if_transposed(rng.random((12, 12)), truth)

"""Random tables in random layouts are read back: with no option, and with every option."""

import csv
import io
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from netsim import read_graph, read_series
from netsim.readers.graphs.read import read_graph_file
from netsim.readers.layout import Layout
from netsim.readers.series.read import read_sources

pytestmark = pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")

randomly = settings(
    max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
PLAIN = ["rain", "Côte", "wind speed", "a;b", "x,y", "S1", "flow", "MARCH1"]
# Names and values that would mislead every guess.
MISLEADING = ["time", "year", "subject", "id", "2001", "7", "Total", "value", "2020-01-01"]


@st.composite
def texts(draw):
    """A way to write rows, and the options that say so."""
    options = {
        "encoding": draw(st.sampled_from(["utf-8", "cp1252", "utf-16"])),
        "separator": draw(st.sampled_from([",", ";", "\t", "|", " "])),
        "decimal": draw(st.sampled_from(".,")),
    }
    titles = draw(st.sampled_from(["", "Survey\n", "# made by a logger\nSurvey\n\n"]))
    ending = draw(st.sampled_from(["\n", "\r\n"]))

    def write(path, rows):
        def spelt(cell):
            return (
                f"{cell:.2f}".replace(".", options["decimal"]) if isinstance(cell, float) else cell
            )

        text = io.StringIO()
        writer = csv.writer(text, delimiter=options["separator"], lineterminator="\n")
        writer.writerows([list(map(spelt, row)) for row in rows])
        path.write_text(titles + text.getvalue(), options["encoding"], newline=ending)
        return path

    return write, options | {"header": titles.count("\n") + 1, "skip": titles.count("\n") + 1}


@st.composite
def series_files(draw, misleading):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    names = draw(
        st.lists(
            st.sampled_from(MISLEADING if misleading else PLAIN),
            min_size=2,
            max_size=4,
            unique=True,
        )
    )
    dates = pd.date_range("2021-03-05", periods=draw(st.integers(14, 30)))
    values = rng.normal(0, 5, (len(dates), len(names))).round(2)
    if misleading:
        values[:, 0], values[::3, 1] = np.arange(len(dates), 0, -1), -9999
    gaps = (rng.random(values.shape) < 0.05) & draw(st.booleans())
    pattern = draw(st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y"]))
    cells = pd.DataFrame(np.where(gaps, -999.0, values), dates.strftime(pattern), names)
    cells = cells[:: draw(st.sampled_from([1, -1]))]
    write, options = draw(texts())
    options |= {"format": "csv", "time": "when", "date_format": pattern, "missing": -999}
    options |= {"counters": "none", "recording": "none", "transpose": False, "name": "none"}
    shape = draw(st.sampled_from(["wide", "long", "turned"]))
    if shape == "wide":
        rows = [["when", *names], *cells.itertuples()]
    elif shape == "long":
        rows = [
            ["site", "when", "level"],
            *((x, t, cells.loc[t, x]) for x in names for t in cells.index),
        ]
        options |= {"name": "site", "value": "level"}
    else:
        rows = [["site", *cells.index], *cells.T.itertuples()]
        options |= {"transpose": True, "name": "site", "time": "site"}
    return (lambda path: write(path, rows)), options, pd.DataFrame(values, dates, names).mask(gaps)


def assert_same(found, expected):
    assert (list(found), list(found.index)) == (list(expected), list(expected.index))
    np.testing.assert_allclose(found, expected)


@randomly
@given(series_files(misleading=False))
def test_series_are_read_back_unaided_and_by_the_options_that_were_found(tmp_path, case):
    write, options, expected = case
    path = write(tmp_path / "s.txt")
    reading = read_sources(path, Layout(encoding=options["encoding"]))
    assert_same(reading.table, expected)
    assert_same(read_series(path, **reading.layout.options()), expected)


@randomly
@given(series_files(misleading=True))
def test_with_every_option_nothing_about_series_is_guessed(tmp_path, case):
    write, options, expected = case
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert_same(read_series(write(tmp_path / "s.txt"), **options), expected)
    assert all("newest first" in str(each.message) for each in caught)


@randomly
@given(texts(), st.sampled_from(["edgelist", "adjacency"]), st.booleans(), st.data())
def test_graphs_are_read_back_both_ways(tmp_path_factory, text, form, misleading, data):
    write, options = text
    labels = MISLEADING if misleading else PLAIN
    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    present = (rng.random((8, 8)) < 0.4) | np.eye(8, k=1, dtype=bool)
    matrix = rng.integers(1, 900, (8, 8)) / 4 * present * (1 - np.eye(8))
    expected = {(labels[u], labels[v]): matrix[u, v] for u, v in np.argwhere(matrix)}
    if form == "adjacency":
        rows = [["node", *labels[:8]], *([labels[k], *matrix[k]] for k in range(8))]
    else:
        header = ["target", "weight", "from"] if misleading else ["source", "target", "weight"]
        order = data.draw(st.permutations(range(3)))
        rows = [
            [row[k] for k in order] for row in (header, *((*x, w) for x, w in expected.items()))
        ]
        options |= dict(zip(("source", "target", "weight"), header, strict=True))
    path = write(tmp_path_factory.mktemp("graph") / "g.txt", rows)

    def edges(graph):
        return {(u, v): w for u, v, w in graph.to_networkx().edges(data="weight")}

    options |= {"format": form, "transpose": False}
    if not misleading:
        graph, found = read_graph_file(path, Layout(encoding=options["encoding"]), True, True)
        assert edges(graph) == expected
        assert edges(read_graph(path, weighted=True, directed=True, **found.options())) == expected
    assert edges(read_graph(path, weighted=True, directed=True, **options)) == expected

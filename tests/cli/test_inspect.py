"""``netsim inspect``: what it prints can be pasted, and reads the file the same way."""

import shlex
import tomllib

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import netsim
from netsim.cli import app

pytestmark = pytest.mark.filterwarnings("ignore::netsim.errors.NetsimWarning")

DAYS = pd.date_range("2021-03-10", periods=20, name="date")
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), DAYS, ["a", "b c", "d"])
GRAPH = nx.relabel_nodes(nx.karate_club_graph(), "n{}".format)
SERIES = {
    "wide.csv": lambda path: FRAME.to_csv(path, sep="\t", decimal=",", date_format="%d/%m/%Y"),
    "long.csv": lambda path: FRAME.reset_index().melt("date").to_csv(path),
    "turned.csv": FRAME.T.to_csv,
    "counts.csv": lambda path: (FRAME.abs() * 9).astype(int).to_csv(path, index=False),
    "plain.txt": lambda path: np.savetxt(path, FRAME),
    "book.xlsx": FRAME.to_excel,
    "array.nc": lambda path: FRAME.rename_axis(columns="k").stack().to_xarray().to_netcdf(path),
    "cube.npy": lambda path: np.save(path, FRAME.to_numpy().reshape(2, 10, 3)),
}
GRAPHS = {
    "edges.csv": lambda path: nx.to_pandas_edgelist(GRAPH).to_csv(path),
    "names.txt": lambda path: nx.write_edgelist(GRAPH, path, data=False),
    "numbers.txt": lambda path: nx.write_weighted_edgelist(nx.karate_club_graph(), path),
    "matrix.csv": lambda path: nx.to_pandas_adjacency(GRAPH).to_csv(path),
    "matrix.npy": lambda path: np.save(path, nx.to_numpy_array(GRAPH)),
    "a.graphml": lambda path: nx.write_graphml(GRAPH, path),
}


def inspect(*arguments):
    """What is printed above the options, the options as keys, and the options as flags."""
    result = CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False)
    summary, _, rest = result.stdout.partition("As keys of a scenario, or as keywords:")
    keys, _, flags = rest.partition("As flags")
    return summary, tomllib.loads(keys), shlex.split(flags.partition("\n")[2])


@pytest.mark.parametrize("name", [*SERIES, *GRAPHS])
def test_the_options_that_it_prints_give_the_same_reading(tmp_path, name):
    (SERIES | GRAPHS)[name](path := tmp_path / name)
    summary, keys, flags = inspect(path)
    assert ("20 rows × 3 series" if name in SERIES else "34 nodes and 78 edges") in summary
    assert inspect(path, *flags)[::2] == (summary, flags)
    if name in SERIES:
        pd.testing.assert_frame_equal(netsim.read_series(path, **keys), netsim.read_series(path))
        assert netsim.infer_centrality(path, **keys).sizes["node"] == 3
    else:
        model = netsim.component("graph", "file", path=path, **keys)
        assert model.generate(np.random.default_rng(0)).edge_count == 78


def test_a_guess_may_be_overruled(tmp_path):
    (path := tmp_path / "a.txt").write_text("1 5\n7 3\n2 9\n")
    assert "6 nodes" in inspect(path)[0]
    assert "3 rows × 2 series" in inspect(path, "--series", "--header", "none")[0]
    assert "2 rows × 2 series" in inspect(path, "--series", "--header", "1")[0]

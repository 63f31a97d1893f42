import warnings
from itertools import count

import pytest

import netsim


@pytest.fixture
def read(tmp_path):
    """Read text as a graph file. The last call's warnings are in ``read.notes``."""
    folders = (tmp_path / str(number) for number in count())

    def read(text, name="g.txt", **options):
        (folder := next(folders)).mkdir()
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            graph = netsim.read_graph(folder / name, **options)
        assert all(each.category is netsim.NetsimWarning for each in caught), caught[0].message
        read.notes = " | ".join(str(each.message) for each in caught)
        return graph

    return read


@pytest.fixture
def edges(read):
    """The edges in a text, as ``{(source, target): weight}``, with direction kept."""

    def edges(text, name="g.txt", directed=True, **options):
        graph = read(text, name, directed=directed, **options).to_networkx()
        listed = graph.edges(data="weight")
        return {(u, v) if graph.is_directed() else tuple(sorted((u, v))): w for u, v, w in listed}

    return edges

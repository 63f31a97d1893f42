import pytest

import netsim
from netsim.components.discovery import installed_plugins
from netsim.parameters import parameters_of
from netsim.testing import check_component

[PLUGIN] = installed_plugins(built_in=True)
BUILT_INS = {f"{each.kind} {each.type_name}": each for each in PLUGIN.components}

# For the parameters that have no default, and for ways through the code that defaults don't take.
SETTINGS = {
    "graph file": [{}, {"extract": 3}],
    "graph networkx": [{"name": "karate_club_graph"}],
    "signal var": [{"samples": 5000}, {"sampler": "moments"}, {"samples": float("inf")}],
    "signal graph_filter": [{"samples": 5000, "sources": 4}, {"sampler": "moments"}],
    "observer nodes": [{"nodes": (4, 2, 9)}],
    "observer random_subset": [{"fraction": 0.5}, {"count": 4, "noise": 0.5}],
    "graph drawn": [{"base": "sparse_shape"}],
    "policy drawn": [{"base": "random_weights"}],
    "signal drawn": [{"base": "delayed"}],
    "observer drawn": [{"base": "distortion"}],
    "clusterer threshold": [{"value": 0.02}],
}


def test_all_seven_kinds_loaded():
    assert PLUGIN.fault is None
    assert len({each.kind for each in PLUGIN.components}) == 7
    assert set(SETTINGS) <= set(BUILT_INS)


@pytest.mark.parametrize("name", BUILT_INS)
def test_every_built_in_keeps_the_contract(name, tmp_path):
    for settings in SETTINGS.get(name, [{}]):
        if name == "graph file":
            (path := tmp_path / "g.txt").write_text("a b\nb c\nc d\nd e\n")
            settings = {"path": path, **settings}
        check_component(netsim.component(*name.split(), **settings))
    assert all(each.doc for each in parameters_of(BUILT_INS[name]).values())

"""Imports run one way."""

import ast

import pytest

import netsim
from tests.studies import ROOT

# A part of netsim may import only those before it, and the modules that stand alone.
LAYERS = [
    *("errors", "compiling", "memory", "files", "logbook", "progress_bar", "drawing", "values"),
    *("scores", "interfaces", "parameters", "fingerprints", "dynamics", "components", "readers"),
    *(
        "preparation",
        "measured",
        "trial",
        "results",
        "scenario",
        "runner",
        "search",
        "plots",
        "publishing",
    ),
    *("inference", "training", "testing", "cli", "__main__"),
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def sources(folder):
    found = [path for path in (ROOT / folder).rglob("*.py") if "templates" not in path.parts]
    assert found
    return found


def test_the_framework_never_imports_the_built_ins():
    used = {name.partition(".")[0] for path in sources("netsim") for name in imports(path)}
    assert "numpy" in used
    assert "netsim_plugins" not in used


@pytest.mark.parametrize("folder", ["plugins/netsim_plugins", "plugins/example", "plugins/peers"])
def test_plugins_use_only_public_names(folder):
    public = {f"netsim.{name}" for name in [*netsim.__all__, "testing.check_component"]}
    used = {name for path in sources(folder) for name in imports(path)}
    assert {name for name in used if name.startswith("netsim.")} <= public


def test_each_layer_imports_only_those_below():
    upward = []
    for path in sources("netsim"):
        own = path.relative_to(ROOT / "netsim").parts[0].removesuffix(".py")
        if own in ("__init__", "defaults"):
            continue
        parts = {name.split(".")[1] for name in imports(path) if name.startswith("netsim.")}
        upward += [(path.name, part) for part in parts & {*LAYERS[LAYERS.index(own) + 1 :]}]
    assert not upward

import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

import netsim
from netsim.cli import app


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new(*arguments):
    return CliRunner().invoke(app, ["new", *arguments], catch_exceptions=False).output


@pytest.mark.parametrize("name", ["first", "first.toml", "studies/first"])
def test_a_new_scenario_runs(name):
    path = Path(name).with_suffix(".toml")
    assert f"netsim run {path}" in new("scenario", name)
    results = netsim.run(path, runs=1, workers=1)
    assert (results.status == 0).all()
    assert (results.f1.sel(signal_samples=1e6) > 0.9).all()


@pytest.mark.parametrize("name", ["small-world", "Small_World", "a/netsim-small-world"])
def test_a_plugin_is_named_alike_however_it_is_typed(name):
    new("plugin", name)
    project = tomllib.loads(Path(name, "pyproject.toml").read_text())["project"]
    assert project["name"] == "netsim-small-world"
    assert project["entry-points"] == {"netsim": {"small_world": "netsim_small_world"}}
    assert Path(name, "src/netsim_small_world/__init__.py").is_file()


@pytest.mark.parametrize(("kind", "path"), [("scenario", "mine.toml"), ("plugin", "mine")])
def test_nothing_is_overwritten(kind, path):
    Path(path).write_text("kept")
    with pytest.raises(netsim.InputError, match="already exists"):
        new(kind, "mine")
    assert Path(path).read_text() == "kept"


@pytest.mark.parametrize(
    ("kind", "name", "cause"),
    [
        ("scenario", 'a"b', "takes letters"),
        ("scenario", ".", "takes letters"),
        ("plugin", "3d", "starts with a letter"),
        ("plugin", "my model", "takes ASCII letters"),
        ("plugin", "erdos-renyi", "netsim itself uses"),
        ("plugin", "plugins", "netsim itself uses"),
    ],
)
def test_an_unusable_name_is_refused(kind, name, cause):
    with pytest.raises(netsim.InputError, match=cause):
        new(kind, name)
    assert not list(Path().iterdir())

import os

import pytest

import netsim
from netsim.components.catalogue import catalogue_of
from tests.studies import ROOT, command, toy_study

TOYS = (ROOT / "tests/toys.py").read_text()


def install(site, package, source):
    """Lay a package out as pip does."""
    (site / f"{package}.py").write_text(source)
    (info := site / f"{package}-1.2.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.2\n")
    (info / "entry_points.txt").write_text(f"[netsim]\nsame_name = {package}\n")


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Run the command with two broken packages installed, and two that clash."""
    site = tmp_path_factory.mktemp("site")
    install(site, "crashy", "raise RuntimeError('no licence')")
    install(site, "wronghook", TOYS.replace("netsim_components()", "netsim_components(extra)"))
    install(site, "first", TOYS)
    install(site, "second", TOYS.replace('"draw"', '"granger"'))
    scenario = toy_study(tmp_path_factory.mktemp("study"))
    environment = os.environ | {"PYTHONPATH": str(site)}
    return lambda *words: command(*words, cwd=scenario.parent, env=environment)


def test_listing_shows_each_origin_and_each_fault(crowded):
    done = crowded("list")
    rows = {tuple(line.split()[1:3]) for line in done.stdout.splitlines()}
    assert {("granger", "netsim"), ("second:granger", "second"), ("draw", "first")} <= rows
    assert {("first:ring", "first"), ("second:ring", "second")} <= rows
    assert "crashy failed to load: RuntimeError: no licence" in done.stderr
    assert "wronghook failed to load" in done.stderr


def test_a_scenario_that_names_none_of_them_is_unharmed(crowded):
    done = crowded("check", "toy.toml", "--set", "learners.paper.estimator=granger")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_clash_names_both_packages_and_the_way_out(crowded):
    done = crowded("check", "toy.toml", "--set", "plugins=[]")
    assert done.returncode == 2
    assert "provided by first and second; write 'first:ring' or 'second:ring'" in done.stderr
    chosen = ["--set", "plugins=[]", "--set", "graph=second:ring", "--workers", 2]
    assert crowded("run", "toy.toml", *chosen).returncode == 0


def test_a_missing_name_mentions_the_broken_packages(crowded):
    assert "crashy failed to load" in crowded("check", "toy.toml", "--set", "graph=lost").stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import os", "import os)", "SyntaxError"),
        ("@netsim.hookimpl", "", "has no netsim_components"),
        ("def netsim_components", "def netsim_component", "unknown hook"),
        ("[Ring, Draw]", "[Ring()]", "is not a subclass of one of GraphModel"),
        ('type_name = "ring"', "", "Ring needs a class attribute"),
        ("def generate", "def make", "Ring lacks the method generate"),
        ("@attrs.frozen(kw_only=True)\nclass Ring", "class Ring", "Ring needs the decorator"),
    ],
)
def test_a_faulty_file_is_named(tmp_path, old, new, message):
    (tmp_path / "mine.py").write_text(TOYS.replace(old, new))
    with pytest.raises(netsim.InputError, match=f"mine.py failed to load: .*{message}"):
        catalogue_of([tmp_path / "mine.py"])


def test_a_built_in_keeps_its_name_from_a_file(tmp_path):
    (tmp_path / "mine.py").write_text(TOYS.replace('"ring"', '"erdos_renyi"'))
    with pytest.warns(netsim.NetsimWarning, match="mine:erdos_renyi"):
        catalogue = catalogue_of([tmp_path / "mine.py"])
    assert catalogue.find("graph", "erdos_renyi").plugin.name == "netsim"
    assert catalogue.find("graph", "mine:erdos_renyi").component.__name__ == "Ring"

"""The README and the manual: their blocks run, their links lead somewhere, and they are current."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
from matplotlib import pyplot

import netsim
from tests.pages import BLOCK, blocks
from tests.studies import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_the_blocks_run(page, tmp_path):
    shutil.copytree(ROOT / "scenarios", tmp_path / "scenarios")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "MPLBACKEND": "agg"}
    words = [sys.executable, "-P", ROOT / "tests/pages.py", page]
    done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "RuntimeWarning" not in done.stderr


def test_every_link_leads_somewhere_and_every_page_and_figure_is_linked():
    linked = set()
    for page in PAGES:
        prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
        for target, _, anchor in (
            x.partition("#") for x in re.findall(r"\]\((?!http)(\S+?)\)", prose)
        ):
            linked.add(path := (page.parent / target).resolve() if target else page)
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
                slugs = {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}
                assert anchor in slugs, (page.name, target, anchor)
    assert {*PAGES[1:], *(ROOT / "docs/figures").iterdir()} <= linked


@pytest.mark.parametrize("name", ["components.md", "api.md"])
def test_a_reference_page_is_current(name):
    page = runpy.run_path(str(ROOT / "docs/make_reference.py"))["PAGES"][name]()
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == page, "run make_reference.py"


@pytest.mark.filterwarnings("ignore::netsim.errors.NetsimWarning")
@pytest.mark.parametrize("name", sorted({*netsim.__all__} - {"Floats", "Indices", "hookimpl"}))
def test_every_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"attrs": attrs, "netsim": netsim, "np": np, "__name__": "__main__"}
    example = doctest.DocTestParser().get_doctest(
        getattr(netsim, name).__doc__, names, name, None, 0
    )
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    pyplot.close("all")
    assert tried
    assert not failed

import base64
import os
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import netsim
from tests.studies import ROOT, small

SCRIPT = "<script>document.title='ran'</script>"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())

    def says(self, words):
        return any(words in each for each in self.texts)


@pytest.fixture(scope="module")
def study(awkward):
    return netsim.report(awkward.assign_attrs(name=SCRIPT, scenario=f"# {SCRIPT}"))


def test_a_report_holds_its_pictures_and_no_script(study, awkward):
    page = Page(study)
    assert not page.tags & {"script", "link", "iframe"}
    assert all(each.startswith(("data:", "#")) for each in page.addresses)
    pictures = [base64.b64decode(x.partition(",")[2]) for x in page.addresses if x[0] != "#"]
    assert sum(b"Means of" in each for each in pictures) == 2
    assert all(ElementTree.fromstring(each).tag.endswith("svg") for each in pictures)
    assert {SCRIPT, f"# {SCRIPT}", "a_b & 50%", awkward.learner.values[2]} <= {*page.texts}
    assert {np.__version__, "policy.rho", "12, 16"} <= {*page.texts}
    assert f"{awkward.f1.isel(graph_n=0, signal_samples=0, learner=1).mean():.3f}" in page.texts
    assert not pyplot.get_fignums()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_in_a_browser_a_label_stays_text(study, tmp_path):
    # Without its policy, the page shows that the escaping alone is enough.
    (tmp_path / "page.html").write_text(study.replace("Content-Security-Policy", "x"), "utf-8")
    off = ("gpu", "quic", "background-networking", "component-update", "sync")
    flags = ["--headless", "--no-first-run", *(f"--disable-{each}" for each in off)]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    flags += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    words = ["chromium", *flags, (tmp_path / "page.html").as_uri()]
    page = Page(subprocess.run(words, capture_output=True, text=True, timeout=120).stdout)
    assert page.texts.count(SCRIPT) == 2  # The title and the heading.
    assert "script" not in page.tags


def test_an_inference_shows_its_evidence_and_what_was_done(cli):
    rain, river = np.random.default_rng(0).normal(size=(2, 400))
    river[1:] += 0.8 * rain[:-1]
    pd.DataFrame({SCRIPT: rain, "river": river, "flat": 1.0}).to_csv("series.csv", index=False)
    with pytest.warns(netsim.NetsimWarning, match="flat"):
        cli(
            "infer",
            "edges",
            "series.csv",
            "--estimator",
            "granger_test",
            "-o",
            "a.html",
            "-o",
            "a.nc",
        )
    page = Page(Path("a.html").read_text("utf-8"))
    weight = netsim.ranked(netsim.results.storage.open_results(Path("a.nc"))).weight[0]
    assert {SCRIPT, "river", f"{weight:.4f}", "q_value", "series.csv"} <= {*page.texts}
    assert "script" not in page.tags
    assert page.says("'flat'")
    assert page.says('Inferred from "series.csv".')
    cli("report", "a.nc", "-o", "b.html")
    assert Page(Path("b.html").read_text("utf-8")).texts == page.texts


def test_a_tuning_shows_what_it_chose():
    tune = {"estimator.symmetric": [False, True], "metric": "auc", "runs": 2}
    results = netsim.run(small(learners={"a": {"estimator": "granger", "tune": tune}}), workers=1)
    page = Page(netsim.report(results[["auc", "status"]]))
    assert page.says("a was tuned for a higher mean auc, on 2 runs")
    chosen = "yes" if results.learners_a_estimator_symmetric else "no"
    assert {"estimator.symmetric", chosen} <= {*page.texts}


def test_format_1_is_reported_with_its_notes(cli):
    cli("report", shutil.copy(ROOT / "tests/results/format-1.nc", "old.nc"))
    page = Page(Path("old.html").read_text("utf-8"))
    assert page.says("Skipped: ")
    assert page.says("granger cannot run")
    with pytest.raises(netsim.InputError, match=r"must end in \.html"):
        cli("report", "old.nc", "-o", "old.nc")

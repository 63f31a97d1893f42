import re
import shutil
import subprocess

import numpy as np
import pytest
import xarray as xr
from markdown_it import MarkdownIt
from scipy import stats

import netsim
from tests.studies import ROOT


def grid(markdown):
    """The rows of a table as a reader sees them, with a star before what is bold."""
    rows = []
    for token in MarkdownIt("gfm-like", {"linkify": False}).parse(markdown):
        if token.type == "table_close":
            return rows
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            assert {x.type for x in token.children} <= {"text", "strong_open", "strong_close"}
            rows[-1].append("".join(x.content or "*" * (x.nesting > 0) for x in token.children))


def made_up(values, **attributes):
    """Results over points, learners and runs."""
    values = np.asarray(values, float)
    coords = {"c": range(len(values)), "learner": list("abc"[: values.shape[1]])}
    return xr.Dataset({"y": (("c", "learner", "run"), values, attributes)}, coords)


def test_a_cell_holds_the_mean_and_students_interval(awkward):
    header, *rows = grid(netsim.table(awkward, "max_error", columns="graph.n", digits=6))
    assert header == ["Samples $T$", "Learner", "Number of nodes = 12", "Number of nodes = 16"]
    assert [row[0] for row in rows[::3]] == ["12345", "3·10⁴", "∞"]
    values = awkward.max_error.sel(graph_n=16, signal_samples=3e4, learner="mine").values
    interval = stats.t.interval(0.95, 2, values.mean(), stats.sem(values))
    printed = re.findall(r"-?[\d.]+", rows[4][3])
    assert list(map(float, printed)) == pytest.approx([values.mean(), *interval], abs=1e-6)


def test_text_stays_text_in_markdown(awkward):
    header = grid(netsim.table(awkward))[0]
    assert (header[2], header[4]) == ("a_b & 50%", awkward.learner.values[2])


def test_with_one_point_the_learners_are_rows_and_the_caption_names_the_point(awkward):
    text = netsim.table(awkward.isel(graph_n=[0], signal_samples=[1]), ["f1", "auc"])
    assert grid(text)[0] == ["Learner", "F1 score", "Area under the ROC curve"]
    assert "Number of nodes: 12. Samples $T$: 3·10⁴. Means of 3 runs" in text


@pytest.mark.parametrize(("better", "winner"), [("higher", 1), ("lower", 2), (None, None)])
def test_the_best_is_marked_only_where_paired_tests_agree(better, winner):
    rng = np.random.default_rng(0)
    shared = 10 * rng.normal(size=(60, 1, 12))  # Unpaired, no difference would show.
    values = shared + rng.normal(size=(60, 3, 12)) + np.array([0, 1, -1])[:, None]
    rows = grid(netsim.table(made_up(values, **({"better": better} if better else {}))))[1:]
    marked = np.array([[cell.startswith("*") for cell in row[1:]] for row in rows])
    expected = np.zeros((60, 3), bool)
    for own in range(3 * bool(better)):
        side = "greater" if better == "higher" else "less"
        tests = (
            stats.ttest_rel(values[:, own], values[:, other], 1, alternative=side)
            for other in {0, 1, 2} - {own}
        )
        expected[:, own] = np.all([each.pvalue < 0.025 for each in tests], axis=0)
    np.testing.assert_equal(marked, expected)
    assert not better or 10 < marked[:, winner].sum() < 55


def test_missing_values_are_shown_and_win_nothing():
    nan = np.nan
    values = [[[1, 2, nan], [nan] * 3], [[5, 6, nan], [nan, 1, 1.1]]]
    rows = grid(netsim.table(made_up(values, better="higher")))
    assert rows[1][1:] == ["1.50 [-4.85, 7.85] n=2", "–"]
    assert not rows[2][1].startswith("*")  # One run has both.


def test_numbers_of_very_different_sizes_keep_their_digits():
    rows = grid(netsim.table(made_up([[[1.234e-9]], [[5e3]]])))
    assert [row[1] for row in rows[1:]] == ["1.23·10⁻⁹", "5.00·10³"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rows": "graph.m"}, "no dimension 'graph.m'; did you mean 'graph_n'"),
        ({"rows": "learner", "columns": "learner"}, "named twice"),
        ({"format": "tex"}, "did you mean 'latex'"),
        ({"metric": "f2"}, "no variable 'f2'"),
        ({"digits": 0}, "from 1 to 15"),
    ],
)
def test_a_bad_layout_is_refused(awkward, options, cause):
    with pytest.raises(netsim.InputError, match=cause):
        netsim.table(awkward, **options)


def test_the_command_prints_a_table_of_format_1(cli):
    path = ROOT / "tests/results/format-1.nc"
    words = "--rows", "learner", "--columns", "case,graph.n", "--metric", "f1"
    header, *rows = grid(cli("show", path, "--markdown", *words).stdout)
    assert header[1:3] == ["short, Number of nodes = 6", "short, Number of nodes = 8"]
    assert [row[0] for row in rows] == ["paper", "größer"]
    with pytest.raises(netsim.InputError, match="add --latex or --markdown"):
        cli("show", path, *words)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_the_latex_compiles(awkward, tmp_path):
    scores = netsim.EdgeScores([[0, 1e-7], [-0.8, 0]], ["a_b & 50%", "[$x"]).to_dataset()
    tables = [
        netsim.table(awkward, format="latex"),
        netsim.table(awkward, "gap,f1", rows="learner", columns="graph.n", format="latex"),
        netsim.table(awkward, columns="graph.n,learner", baseline="mine", format="latex"),
        netsim.table(scores, format="latex"),
    ]
    head = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text("\n".join([head, *tables, r"\end{document}"]), "utf-8")
    words = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert r"a\_b \& 50\% & Mine, $\gamma_i < |x|$ in \$" in tables[0]

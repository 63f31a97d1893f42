"""Drawing what was inferred from measured series."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.measured.chance import Explained
from netsim.results.migration import current_settings
from netsim.scores.answers import one_answer

if TYPE_CHECKING:
    import xarray as xr


def plot_inferred(result: xr.Dataset) -> Any:
    """Draw one answer as its kind of scores does, and give the array of axes.

    Edges are drawn as a network beside their ranked strengths, and centrality as the ranking beside
    the inputs' influence.

    >>> netsim.plot_inferred(netsim.EdgeScores([[0, 0.1], [0.8, 0]], ["a", "b"]).to_dataset()).shape
    (2,)
    """
    kind, answer = one_answer(result)
    axes = kind.plot(answer)
    if (explained := Explained.of(answer)) is not None:
        np.ravel(axes)[0].figure.supxlabel(explained.verdict.replace(": ", ":\n"), fontsize=9)
    return axes


def measured_answers(results: xr.Dataset) -> dict[str, xr.Dataset]:
    """By learner, the answers of a study that is one trial on measured data."""
    measured = "data" in current_settings(results.attrs)["points"][0]
    if not measured or results.status.size > results.sizes["learner"]:
        return {}
    each = (results.isel(learner=index) for index in range(results.sizes["learner"]))
    return {answer.learner.item(): answer for answer in each if answer.status.item() == 0}

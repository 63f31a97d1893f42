"""Whole trials: each network, with its learners' scores."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.errors import InputError
from netsim.plots import style
from netsim.plots.network import plot_network
from netsim.plots.scores import plot_scores

if TYPE_CHECKING:
    from netsim.runner.trial import Trial


def plot_trial(*trials: Trial, ax: Any = None) -> Any:
    """Draw each trial's network and each learner's scores, and give the array of axes.

    Several trials stand side by side, each network over its scores. ``ax`` holds as
    many axes, trial by trial.
    """
    count = 1 + max(len(trial.scores) for trial in trials)
    if ax is None:
        ax = (
            style.wrapped_panels(count, 3)
            if len(trials) == 1
            else style.panels(count, len(trials)).T
        )
    elif np.size(ax) != count * len(trials):
        raise InputError(f"this plot has {count * len(trials)} panels: give as many axes")
    for trial, (first, *rest) in zip(trials, np.reshape(ax, (len(trials), count)), strict=True):
        plot_network(trial, ax=first)
        for learner, panel in zip(trial.scores, rest, strict=False):
            plot_scores(trial, learner, ax=panel)
    return ax

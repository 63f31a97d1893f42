"""Trying run 0 of each point as far as its observation, before any trial counts."""

from collections.abc import Iterable

import numpy as np

from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.results.layout import point_name
from netsim.results.records import Records, Status, cause_of
from netsim.runner.batch import Piece
from netsim.runner.dispatch import Dispatch
from netsim.runner.outcomes import Rules, rehearse
from netsim.runner.workers import Workers
from netsim.scenario.load import refusal
from netsim.scenario.model import Scenario


def rehearse_points(
    scenario: Scenario, points: Iterable[int], rules: Rules, workers: Workers
) -> float:
    """Raise ``InputError`` for what the drawn graphs show. Give the bytes that a trial takes."""
    everyone = tuple(range(len(scenario.learners)))
    pieces = [Piece(point, everyone, np.zeros(1, int)) for point in points]
    batches = Dispatch(rehearse, scenario, rules, workers).records(pieces)
    tried = sorted((each for batch in batches for each in batch), key=lambda each: each.point)

    refused: dict[str, set[int]] = {}
    for each in tried:
        if each.refused:
            refused.setdefault(cause_of(each.notes[0]), set()).add(each.point)
    errors = [
        cause
        if len(where) == len(scenario.points)
        else f"at {point_name(scenario, min(where))}: {cause}"
        for cause, where in refused.items()
    ]
    for index, learner in enumerate(scenario.learners):
        skips = [each for each in tried if each.learner == index and each.status == Status.SKIPPED]
        if len(skips) == len(scenario.points):
            cause = cause_of(skips[-1].notes[0])
            errors.append(f"learners.{learner} can run at no point; {cause}")
    if errors:
        raise refusal(scenario.title, errors)
    if scenario.keep_scores:
        try:
            require_memory(_kept_bytes(scenario, tried), "keep_scores")
        except InputError as error:
            raise refusal(scenario.title, [str(error)]) from None
    return _largest(tried, "bytes")


def _largest(tried: list[Records], figure: str) -> float:
    return max((each.figures[figure][0] for each in tried if figure in each.figures), default=0)


def _kept_bytes(scenario: Scenario, tried: list[Records]) -> float:
    learners = scenario.points[0].learners
    dimensions = 1 if all("nodes" in each.estimator.gives for each in learners) else 2
    trials = len(scenario.points) * len(learners) * scenario.runs
    # Four arrays of floats, held once by trial and once more in the dataset.
    return 64 * trials * _largest(tried, "nodes") ** dimensions

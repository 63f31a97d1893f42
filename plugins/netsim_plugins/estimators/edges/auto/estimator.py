"""The estimator ``auto``, and what ``netsim train`` asks of it."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import attrs
import numpy as np
from numpy.random import Generator

import netsim
from netsim import EdgeScores, Estimator, Observation, Truth, parameter
from netsim_plugins.clusterers.probable import p_values_of
from netsim_plugins.estimators.edges.auto import evidence, fitting, network
from netsim_plugins.estimators.edges.auto.model import Model, read_model, shipped_model
from netsim_plugins.estimators.series.history import NEEDS, History, history_of, lags_parameter

_BYTES_FOR_A_PAIR = 1500
_IMPOSSIBLE = -50.0  # Log odds.
_SURE_OF_DIRECTION = 0.9
_STRONG_FACTOR = 0.4  # Of the innovations' variance. Under six series, a few edges reach that.
_TESTING_SHARE = 10  # One trial in so many is kept out of the fit.
_MOST_FOR_TESTING = 2000
_MOST_SERIES_IN_TRAINING = 300


@attrs.frozen(kw_only=True)
class Auto(Estimator):
    """Give each edge a probability, by weighing many kinds of evidence as simulations taught.

    The evidence comes from stepwise and ridge regressions, on values and on ranks, with lags,
    same-time terms, bends and products, and from the shapes of the series. A small neural network
    that was fitted to netsim's simulations weighs it. ``strength`` is ``−log(1 − probability)``.
    ``lag`` is that of the source's strongest term, 0 for the same time, and the score is the linear
    weight at that lag, in the data's units. ``directed`` says that the edge is at least 90% likely
    to run this way, if the two series are joined at all.
    """

    type_name = "auto"
    gives = ("edges", "p_values", "probability", "lag", "directed")
    default_clusterer = "probable"
    needs = NEEDS

    lags: int | None = lags_parameter()
    model: Path | None = parameter(None, "A file from `netsim train`, in place of the shipped one.")

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        model, n = self._model(), len(observation.labels)
        netsim.require_memory(_BYTES_FOR_A_PAIR * n**2, f"weighing the pairs of {n:,} series")
        with netsim.progress("Finding edges", 1 + evidence.STEPS + network.ROUNDS) as advance:
            history = self._history(observation)
            advance(1)
            gathered, effects = evidence.gather(history, advance)
            belief = model.believe(gathered, advance)
        netsim.record("lags", history.lags[-1])
        _note_lookalikes(belief, effects, gathered.common)
        log_odds = history.among_all(belief.log_odds[0].astype(float), _IMPOSSIBLE)
        probability = 1 / (1 + np.exp(-np.maximum(log_odds, _IMPOSSIBLE)))
        pairs, p_values = ~np.eye(n, dtype=bool), np.ones((n, n))
        p_values[pairs] = p_values_of(probability[pairs])
        return EdgeScores(
            history.among_all(effects.weight),
            observation.labels,
            strength=np.logaddexp(0, log_odds),
            p_values=p_values,
            probability=probability,
            lag=history.among_all(effects.lag),
            directed=history.among_all(belief.this_way[0] >= _SURE_OF_DIRECTION),
        )

    def example(self, observation: Observation, truth: Truth) -> fitting.Example:
        """What training keeps of one trial."""
        if (n := len(observation.labels)) > _MOST_SERIES_IN_TRAINING:
            raise netsim.InputError(
                f"training takes at most {_MOST_SERIES_IN_TRAINING} series, got {n:,}; probe fewer"
            )
        history = self._history(observation)
        gathered, _ = evidence.gather(history, lambda steps: None)
        pairs, nodes = (each.astype(np.float16) for each in (gathered.pairs, gathered.nodes))
        return fitting.Example(pairs, nodes, truth.joined()[np.ix_(history.varies, history.varies)])

    def fit(
        self,
        examples: Sequence[fitting.Example],
        file: BinaryIO,
        fresh: bool,
        passes: int,
        rng: Generator,
        advance: Callable[[int], None],
    ) -> tuple[float, float]:
        """Write a model, and give the loss before and after on trials that were kept out."""
        examples = [examples[index] for index in rng.permutation(len(examples))]
        kept_out = min(len(examples) // _TESTING_SHARE, _MOST_FOR_TESTING)
        testing, training = examples[:kept_out], examples[kept_out:]
        start = fitting.blank_model(training, rng) if fresh else self._model()
        model = fitting.fitted(start, training, passes, rng, advance, 1.0 if fresh else 0.2)
        model.save(file)
        return fitting.mean_surprise(start, testing), fitting.mean_surprise(model, testing)

    def _history(self, observation: Observation) -> History:
        return history_of(netsim.prepare(observation), self.lags)

    def _model(self) -> Model:
        return shipped_model() if self.model is None else read_model(self.model)


def _note_lookalikes(belief: network.Belief, effects: evidence.Effects, common: float) -> None:
    """Say when the series show a pattern under which other things can pass for edges."""
    likely = (belief.edge > 0.45)[0] & (belief.edge / belief.this_way > 0.9)[0]
    notes = []
    if likely.any() and common > _STRONG_FACTOR and len(likely) >= 6:
        notes.append(
            f"one common factor explains {common:.0%} of what is new in a typical series; a hidden "
            "driver that reaches the series at different lags can pass for edges"
        )
    if 2 * (effects.lag[likely] == 0).sum() > likely.sum():
        notes.append(
            "most of the likely edges act within one row; such an edge can also be a hidden common "
            "cause or a shortcut over two edges, and its direction is harder to tell"
        )
    for each in notes:
        warnings.warn(each, netsim.NetsimWarning, stacklevel=3)

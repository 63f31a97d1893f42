"""The estimator ``stepwise``."""

import attrs
import numpy as np
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Observation, parameter
from netsim_plugins.estimators.edges.stepwise.selection import select
from netsim_plugins.estimators.edges.stepwise.terms import LaggedTerms, on_the_past
from netsim_plugins.estimators.series.chance import tested_scores
from netsim_plugins.estimators.series.history import (
    NEEDS,
    history_of,
    lags_parameter,
    normal_scores,
)


@attrs.frozen(kw_only=True)
class Stepwise(Estimator):
    """Explain each series by its own past, and then by a few terms of the others, one at a time.

    The best term enters while ``T log(RSS without / RSS with)`` exceeds ``½ log T + 2 log terms``,
    so it works with more series than rows. A source's strength is the root of that statistic for
    dropping its terms, or else for adding its best. It works on the normal scores of the ranks,
    which outliers don't sway. ``lag`` is that of the source's strongest term, and the score is its
    linear weight at that lag, in the data's units. The p-values allow for the choice among a
    source's terms, but not for the choice of the other sources.
    """

    type_name = "stepwise"
    gives = ("edges", "p_values", "lag")
    default_clusterer = "fdr"
    needs = NEEDS

    lags: int | None = lags_parameter()
    nonlinear: bool = parameter(True, "Also try |x|, tanh 2x, x², and products of two series.")

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        history = history_of(observation, self.lags)
        n = history.n
        ranks = attrs.evolve(history, values=normal_scores(history)[0])
        if self.nonlinear:
            terms = LaggedTerms(ranks)
            regression, lags = terms.curved(), terms.curved_lags
        else:
            regression, lags = (
                on_the_past(ranks.correlations(ranks.lagged), n, ranks),
                [*ranks.lags],
            )
        chosen = select(regression)
        straight = select(on_the_past(history.correlations(history.lagged), n, history))
        alone = np.abs(chosen.statistics)
        lag, weights = history.at_strongest(alone, lags, straight.weights)
        # A source that is stronger than any plain term of it may owe that to one of its products.
        by_product = (chosen.strength > 1.1 * alone.max(axis=1)) & self.nonlinear
        return tested_scores(
            observation,
            ranks,
            weights=weights,
            statistics=chosen.strength,
            lag=lag,
            terms=len(lags) + (n - 1) * by_product,
        )

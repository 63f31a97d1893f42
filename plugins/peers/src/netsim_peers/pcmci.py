"""PCMCI and PCMCI+, from tigramite."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import gt, lt
from numpy.random import Generator

from netsim import EdgeScores, Estimator, InputError, Needs, Observation, parameter
from netsim_peers.links import at_lags, lags_parameter, standard_recordings

_MISSING = 1e9  # tigramite takes a code for a missing value, and refuses NaN.
_SPARE_ROWS = 10


@attrs.frozen(kw_only=True)
class Pcmci(Estimator):
    """Test each lagged link given the parents of both its ends, by partial correlation.

    This is the PCMCI of Runge and others (2019). A pair's score is the partial correlation at its
    most significant lag, and its p-value is that lag's, times the number of lags.
    """

    type_name = "pcmci"
    needs = Needs(lag=None, series=True, samples=_SPARE_ROWS)
    gives = ("edges", "p_values", "lag")
    default_clusterer = "fdr"

    lags: int = lags_parameter()
    pc_alpha: float = parameter(0.05, "Level of the tests that choose the parents.", gt(0), lt(1))

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        method = _method(observation, self.lags)
        found = method.run_pcmci(tau_min=1, tau_max=self.lags, pc_alpha=self.pc_alpha)
        values, p_values = (x[..., 1:] for x in _by_target(found, "val_matrix", "p_matrix"))
        # Many p-values round to zero, and the correlation then decides.
        lags = np.lexsort((-np.abs(values), p_values))[..., 0]
        weights = at_lags(values, lags)
        return EdgeScores(
            weights,
            observation.labels,
            strength=np.abs(weights),
            p_values=np.minimum(self.lags * at_lags(p_values, lags), 1),
            lag=lags + 1,
        )


@attrs.frozen(kw_only=True)
class PcmciPlus(Estimator):
    """Find lagged and same-time links, by tests of partial correlation.

    This is the PCMCI+ of Runge (2020). A pair's weight is its link's partial correlation, or 0 if
    it has no link. A same-time link of unknown direction counts both ways. The strength is the
    correlation's size, plus 1 for a link, so that links rank first.
    """

    type_name = "pcmci_plus"
    needs = Needs(lag=None, series=True, samples=_SPARE_ROWS)
    gives = ("edges", "lag")
    default_clusterer = "retained"

    lags: int = lags_parameter()
    pc_alpha: float = parameter(0.01, "Level of every test.", gt(0), lt(1))

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        method = _method(observation, self.lags)
        found = method.run_pcmciplus(tau_min=0, tau_max=self.lags, pc_alpha=self.pc_alpha)
        values, marks = _by_target(found, "val_matrix", "graph")
        linked = np.isin(marks, ["-->", "o-o", "x-x"])
        strength = np.abs(values) + linked
        lags = strength.argmax(axis=2)
        return EdgeScores(
            at_lags(values * linked, lags) + 0.0,  # No −0.
            observation.labels,
            strength=at_lags(strength, lags),
            lag=lags,
        )


def _method(observation: Observation, lags: int) -> Any:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    # tigramite spends the first 2 × lags rows of each recording on the parents' lags.
    recordings = [each for each in standard_recordings(observation) if len(each) > 2 * lags]
    if sum(len(each) - 2 * lags for each in recordings) < _SPARE_ROWS:
        raise InputError(f"the recordings are too short for {lags} lags; lower estimator.lags")
    frame = DataFrame(
        {number: np.nan_to_num(each, nan=_MISSING) for number, each in enumerate(recordings)},
        missing_flag=_MISSING if any(np.isnan(each).any() for each in recordings) else None,
        analysis_mode="multiple" if len(recordings) > 1 else "single",
    )
    return PCMCI(frame, ParCorr())


def _by_target(found: dict[str, Any], *names: str) -> list[Any]:
    """tigramite's arrays are ``source × target × lag``."""
    return [found[name].swapaxes(0, 1) for name in names]

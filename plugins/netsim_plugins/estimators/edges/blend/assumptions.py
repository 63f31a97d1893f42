"""Telling whether the statistics fit symmetric weights and noise of one size."""

import math
import warnings
from functools import lru_cache

import numpy as np

from netsim import Declined, Floats, NetsimWarning
from netsim_plugins.estimators.edges.blend.granger_bias import pair_terms
from netsim_plugins.estimators.edges.blend.lag_differences import Errors, Statistics

BEYOND_DOUBT = 6
"""In standard errors."""
FEWEST_FOR_COMMON_NOISE = 3
"""A single pair has none to be compared with."""
_FALSE_ALARMS = 1e-7  # So that a study of many thousand trials meets none.

_BROKEN = (
    "blend assumes symmetric weights and independent noise of one size, but {}; "
    "use granger, or granger_test for measured series"
)
NO_NOISE = _BROKEN.format("a series has no noise of its own")
DIRECTED = _BROKEN.format(
    "some nodes lead others, as on a directed system, with unequal noise, or with common noise "
    "where the rows of the weights do not sum equally"
)
CORRELATED = _BROKEN.format(
    "the noise is correlated, and not alike among three or more nodes; or it is unequal, or the "
    "system is directed"
)
_UNEQUAL = (
    "blend assumes noise of one size, but the nodes' noise is unequal, so the weights may be off"
)


def note_unequal_noise(noise: Floats, samples: float) -> None:
    """Warn if the variances differ by more than so many samples explain."""
    logs = np.log(np.sort(np.maximum(noise, 1e-300)))
    median = (logs[len(logs) // 2] + logs[(len(logs) - 1) // 2]) / 2
    # Room for tails as heavy as Student's t with five degrees of freedom.
    if max(logs[-1] - median, median - logs[0]) > BEYOND_DOUBT * math.sqrt(12 / samples) + 1e-6:
        warnings.warn(_UNEQUAL, NetsimWarning, stacklevel=2)


def has_common_noise(statistics: Statistics, errors: Errors) -> bool:
    """Whether the noise is correlated, and on the whole positively. Decline any other kind."""
    n = len(statistics.even)
    z, count = statistics.even / np.sqrt(errors.variances.even), n * (n - 1) / 2
    mean = (z.sum() - z.trace()) / (2 * count)
    independent = _is_chance(z**2, errors)
    if n >= FEWEST_FOR_COMMON_NOISE and mean > 0:
        # A weak common noise shows in the mean of the pairs long before it does in their squares.
        square = _as_normal(mean**2 * max(count * errors.independent, 1), errors)
        return not independent or bool(square.min() > BEYOND_DOUBT**2)
    if not independent:
        require_no_lead(statistics, errors)  # That would be the likelier cause.
        raise Declined(CORRELATED)
    return False


def require_no_lead(statistics: Statistics, errors: Errors) -> None:
    """Decline unless ``lead`` is zero, up to chance."""
    if not _is_chance(statistics.lead**2 / errors.variances.lead, errors):
        raise Declined(DIRECTED)


def require_equal_rows(statistics: Statistics, errors: Errors, common: float) -> None:
    """Decline unless ``lead`` is zero and ``even`` is ``common``, up to chance.

    Common noise in rows of unequal sums would make some nodes lead, and differ between pairs.
    """
    assert errors.by_node is not None
    by_nodes = errors._replace(independent=min(errors.independent, 2 / len(statistics.even)))
    checks = (statistics.lead, -1, DIRECTED), (statistics.even - common, 1, CORRELATED)
    for i, (found, sign, otherwise) in enumerate(checks):
        own, shared = errors.variances[i], np.add.outer(errors.by_node[i], errors.by_node[i])
        whole, rest = found**2 / (own + shared), pair_terms(found, sign) ** 2 / own
        if not (_is_chance(whole, by_nodes) and _is_chance(rest, errors)):
            raise Declined(otherwise)


def _is_chance(squares: Floats, errors: Errors) -> bool:
    """Whether each pair's square, and their mean, are within what standard normal values reach."""
    squares, n = _as_normal(squares, errors), len(squares)
    squares.flat[:: n + 1] = 0
    largest, mean = _limits(n * (n - 1) // 2, errors.independent)
    return bool(squares.max() <= largest and squares.sum() <= n * (n - 1) * mean)


def _as_normal(squares: Floats, errors: Errors) -> Floats:
    """The squares of normal values that are about as rare as these of Student's t."""
    squares = squares / errors.slack
    if isinstance(errors.freedom, float):
        return squares
    return (errors.freedom - 0.5) * np.log1p(squares / errors.freedom)


@lru_cache(maxsize=16)
def _limits(count: int, independent: float) -> tuple[float, float]:
    from scipy.special import chdtri

    freedom = max(count * independent, 1)
    return chdtri(1, _FALSE_ALARMS / count), chdtri(freedom, _FALSE_ALARMS) / freedom

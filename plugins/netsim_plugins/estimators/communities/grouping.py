"""From leading eigenvectors to groups of nodes, and how many groups there are."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from attrs.validators import ge
from numpy.typing import NDArray

from netsim import Declined, Floats, Indices, InputError, Partition, parameter, record

MOST_COMMUNITIES = 30
_FEWEST_MEMBERS = 3  # On average, where the count is chosen.
_MOST_STEPS = 100
_REFERENCES = 40
_MOST_REFERENCE_NODES = 300
_BEYOND_CHANCE = 4.0  # Standard deviations, for the best of all the counts that are tried.
_LEAST_GAP = 0.35
_TIGHT = 0.1  # Scatter below this counts little, or a perfect split in two would hide a finer one.
_ROUNDING = 1e-9


def count_parameter() -> Any:
    doc = f"Number of communities. Left out, it is chosen from 1, for none, to {MOST_COMMUNITIES}."
    return parameter(None, doc, ge(1))


def partition(vectors: Floats, count: int | None, labels: NDArray[Any]) -> Partition:
    """Group the rows of the leading eigenvectors, ``nodes × vectors``.

    A node's affinity to a group is the cosine of its angle with the group's centre. Its strength is
    how far the affinity to its own group exceeds that to the next.
    """
    if count and count > len(labels):
        raise InputError(f"count is {count:,}, but there are only {len(labels):,} nodes")
    if not count and len(labels) < 2 * _FEWEST_MEMBERS:
        raise InputError(f"{len(labels)} nodes are too few to tell groups from chance; give count")
    if count and count > vectors.shape[1] + 1:
        raise Declined(
            f"the signal has rank {vectors.shape[1]}, too low to tell {count} communities apart; "
            "it needs more rows or inputs, or a lower count"
        )
    count = count or likeliest_count(vectors)
    members, centres, _ = k_means(points := directions(vectors, count), count)
    centres = centres[np.unique(members)]
    record("communities", len(centres))
    if len(centres) == 1:
        return Partition(members, labels)
    affinity = points @ _unit_rows(centres).T
    own = np.unique(members) == members[:, None]
    margin = affinity[own] - np.where(own, -np.inf, affinity).max(axis=1)
    return Partition(members, labels, strength=margin, affinity=affinity)


class Groups(NamedTuple):
    members: Indices
    """Each node's group."""
    centres: Floats
    scatter: float
    """The mean squared distance of a node from its group's centre."""


def directions(vectors: Floats, count: int) -> Floats:
    """Each node as a unit vector in ``count`` dimensions, so that its degree doesn't count.

    The first ``count`` eigenvectors of as many communities span what all nodes share. If they
    don't, that part was taken out of the signal, and it is put back in place of the last.
    """
    n, leading = len(vectors), vectors[:, :count]
    if leading.shape[1] < count or np.sum(leading.sum(axis=0) ** 2) < n / 2:
        leading = np.linalg.qr(np.c_[np.ones(n), leading[:, : count - 1]])[0]
    return _unit_rows(leading)


def _unit_rows(rows: Floats) -> Floats:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > _ROUNDING, lengths, np.inf)


def k_means(points: Floats, count: int) -> Groups:
    """Lloyd's iteration, from the nodes that lie most nearly at right angles to each other.

    A pivoted QR factorisation finds those, so the answer needs no random restarts.
    """
    from scipy.linalg import lapack

    # All are equally long, so rounding would choose the first. Let the most outlying one be it.
    lengths = 1 - 1e-6 * (points @ points.mean(axis=0))
    centres = points[lapack.dgeqp3(points.T * lengths)[1][:count] - 1]
    members, indicators = np.full(len(points), -1), np.eye(len(centres))
    for _ in range(_MOST_STEPS):
        nearness = points @ centres.T - (centres**2).sum(axis=1) / 2
        before, members = members, nearness.argmax(axis=1)
        if (before == members).all():
            break
        sizes = np.bincount(members, minlength=len(centres))[:, None]
        centres = np.divide(indicators[members].T @ points, sizes, out=centres, where=sizes > 0)
    return Groups(members, centres, float(((points - centres[members]) ** 2).sum() / len(points)))


def likeliest_count(vectors: Floats) -> int:
    """The count whose groups are tightest against those of random eigenvectors; or 1, for none.

    This is a gap statistic: the log of how many times smaller the scatter is than by chance. A gap
    among the eigenvalues would not do, since common factors make one whether or not the nodes fall
    into groups. Even a random graph's eigenvectors are a little lumpy, and the more so the smaller
    the groups, so a gap must be large as well as beyond chance.
    """
    n, merits = len(vectors), {1: 0.0}
    for count in range(2, min(MOST_COMMUNITIES, n // _FEWEST_MEMBERS, vectors.shape[1] + 1) + 1):
        scatter = _log_scatter(vectors, count)
        chance, deviation = _by_chance(min(n, _MOST_REFERENCE_NODES), count)
        if chance - scatter > max(_BEYOND_CHANCE * deviation, _LEAST_GAP + count / n):
            merits[count] = (math.exp(chance) + _TIGHT) / (math.exp(scatter) + _TIGHT)
    return max(merits, key=merits.__getitem__)


def _log_scatter(vectors: Floats, count: int) -> float:
    """Of the vectors with their few largest entries clipped.

    Under a strong filter, a node of low degree has an eigenvector almost to itself. The other
    nodes would lie close together beside it, and pass for a community.
    """
    n, leading = len(vectors), vectors[:, :count]
    few = max(_FEWEST_MEMBERS, int(min(n / 10, 0.6 * n / count)))
    limits = np.partition(np.abs(leading), -few, axis=0)[-few] + _ROUNDING
    tempered = np.linalg.qr(leading.clip(-limits, limits))[0]
    return math.log(k_means(directions(tempered, count), count).scatter + _ROUNDING)


@lru_cache(maxsize=1024)
def _by_chance(n: int, count: int) -> tuple[float, float]:
    """The mean and deviation of the log scatter, when all but the shared direction is random."""
    draws = np.random.default_rng([n, count]).standard_normal((_REFERENCES, n, count))
    draws[:, :, 0] = 1
    scatters = [_log_scatter(each, count) for each in np.linalg.qr(draws)[0]]
    return float(np.mean(scatters)), float(np.std(scatters, ddof=1))

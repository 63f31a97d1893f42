"""A small neural network on pairs, which treats all series alike, and its gradient.

Each pair has a state, made first from its evidence. In each round, a pair sees its reverse, what
the likely edges of its two ends look like, the table as a whole, and the two-step paths between its
ends. After each round it says which of four things holds: no edge, either one, or both. Arrays run
over ``table × target × source × channel``, and all the tables of a batch have the same size.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from netsim import Floats

Weights = dict[str, Floats]
Backward = Callable[[Floats, Weights], Floats]
"""Takes the gradient of a step's output, adds its weights' to a dict, and gives its input's."""

WIDTH = 64
ROUNDS = 4
_PATHS = 8


class Belief(NamedTuple):
    """Log odds against no edge at all, of this edge alone and of both; and their probabilities."""

    alone: Floats
    both: Floats
    p_alone: Floats
    p_both: Floats

    @property
    def edge(self) -> Floats:
        return self.p_alone + self.p_both

    @property
    def this_way(self) -> Floats:
        """The edge's probability, if its ends are joined in some direction."""
        return self.edge / (self.edge + _reverse(self.p_alone))

    @property
    def log_odds(self) -> Floats:
        """Of the edge. They still differ where probabilities round to 1."""
        return np.logaddexp(self.alone, self.both) - np.logaddexp(0, _reverse(self.alone))


def initial_weights(pair_inputs: int, node_inputs: int, rng: Generator) -> Weights:
    """Random weights, small enough that the first beliefs are near a sparse graph's."""
    weights = {}
    for k in range(ROUNDS):
        own, ends = (WIDTH, 4 * WIDTH + 2) if k else (pair_inputs, node_inputs)
        shapes = {"own": own, "reverse": own, "nodes": ends, "paths": _PATHS, "out": WIDTH}
        for name, inputs in (shapes | dict.fromkeys(("target", "source", "table"), WIDTH)).items():
            size = 1.0 if name == "nodes" else 0.7 if name in ("own", "reverse", "out") else 0.3
            weights[f"{name}{k}"] = rng.normal(0, size / inputs**0.5, (inputs, WIDTH))
        weights[f"belief{k}"] = np.zeros((WIDTH, 2))
        weights[f"belief_bias{k}"] = np.array([-2.0, 0.0])
        weights[f"bias{k}"], weights[f"nodes_bias{k}"] = np.zeros((2, WIDTH))
    return {name: each.astype(np.float32) for name, each in weights.items()}


def beliefs(
    weights: Weights, pairs: Floats, nodes: Floats, rarer: float = 0.0
) -> Iterator[tuple[Belief, Floats, Backward]]:
    """Each round's belief, state and way back. ``rarer`` is taken from every pair's log odds."""
    state, belief = pairs, None
    for k in range(ROUNDS):
        state, backward = _round(weights, k, state, nodes if belief is None else belief)
        belief = _believe(_times(state, weights[f"belief{k}"]) + weights[f"belief_bias{k}"], rarer)
        yield belief, state, backward
        del backward  # It holds this round's arrays, which only training keeps.


def surprise(belief: Belief, edges: Floats) -> Floats:
    """For each table, minus the log probability of its true edges, per series."""
    both = edges * _reverse(edges)
    whole = np.logaddexp(np.logaddexp(belief.alone, _reverse(belief.alone)), belief.both)
    each = (np.logaddexp(0, whole) - both * belief.both) / 2 - (edges - both) * belief.alone
    return each.sum(axis=(1, 2)) / edges.shape[1]


def gradient(weights: Weights, pairs: Floats, nodes: Floats, edges: Floats, into: Weights) -> float:
    """Add the gradient of the rounds' ``surprise`` to ``into``, and give the last round's.

    Each round takes the belief of the one before as given, so each has a loss of its own.
    """
    rounds, both = list(beliefs(weights, pairs, nodes)), edges * _reverse(edges)
    slope: Floats | float = 0.0
    for k, (belief, state, backward) in reversed(list(enumerate(rounds))):
        of_both = belief.p_both - both
        logits = np.stack([belief.edge - edges, of_both], axis=-1)
        logits *= (1.0 if k == ROUNDS - 1 else 0.2) / edges.shape[1]
        into[f"belief_bias{k}"] += logits.sum(axis=(0, 1, 2))
        slope = backward(slope + _back(weights, into, f"belief{k}", state, logits), into)
    return float(surprise(rounds[-1][0], edges).sum())


def _believe(logits: Floats, rarer: float) -> Belief:
    alone, together = logits[..., 0] - rarer, logits[..., 1] + rarer / 2
    itself = np.arange(alone.shape[1])
    alone[:, itself, itself] = together[:, itself, itself] = -60
    both = alone + together
    both = both + _reverse(both)
    top = np.maximum(np.maximum(alone, _reverse(alone)), np.maximum(both, 0))
    # Bounded below, as numbers too small for a float's full precision are very slow.
    odds, mutual, none = (np.exp(np.maximum(each - top, -20)) for each in (alone, both, 0))
    whole = none + (odds + _reverse(odds)) + mutual
    return Belief(alone, both, odds / whole, mutual / whole)


def _round(
    weights: Weights, k: int, state: Floats, given: Floats | Belief
) -> tuple[Floats, Backward]:
    tables, n = state.shape[:2]

    def times(x: Floats, name: str) -> Floats:
        return _times(x, weights[f"{name}{k}"])

    if isinstance(given, Belief):
        shares, degrees = _attention(given.edge)
        summary = np.concatenate([(shares @ state).reshape(tables, n, -1), degrees], axis=-1)
        paths = _paths(given)
    else:
        summary = given
    nodes = np.maximum(times(summary, "nodes") + weights[f"nodes_bias{k}"], 0)
    table = nodes.mean(axis=1, keepdims=True)
    mixed = times(state, "own")
    mixed += _reverse(times(state, "reverse"))
    mixed += (times(nodes, "target") + times(table, "table") + weights[f"bias{k}"])[:, :, None]
    mixed += times(nodes, "source")[:, None]
    if k:
        mixed += times(paths, "paths")
    np.maximum(mixed, 0, out=mixed)
    new = times(mixed, "out")
    if k:
        new += state

    def backward(slope: Floats, into: Weights) -> Floats:
        def back(x: Floats, name: str, of_output: Floats, wanted: bool = True) -> Floats:
            return _back(weights, into, f"{name}{k}", x, of_output, wanted)

        of_mixed = back(mixed, "out", slope)
        of_mixed *= mixed > 0
        of_targets, of_sources = np.ones(n, state.dtype) @ of_mixed, of_mixed.sum(axis=1)
        of_nodes = back(nodes, "target", of_targets) + back(nodes, "source", of_sources)
        of_nodes += back(table, "table", of_targets.sum(axis=1, keepdims=True)) / n
        of_nodes *= nodes > 0
        into[f"bias{k}"] += of_targets.sum(axis=(0, 1))
        into[f"nodes_bias{k}"] += of_nodes.sum(axis=(0, 1))
        of_summary = back(summary, "nodes", of_nodes)
        of_state = back(state, "own", of_mixed, k > 0)
        of_state += back(state, "reverse", np.ascontiguousarray(_reverse(of_mixed)), k > 0)
        if k:
            back(paths, "paths", of_mixed, False)
            of_state += shares.swapaxes(2, 3) @ of_summary[..., :-2].reshape(tables, n, 4, -1)
            of_state += slope
        return of_state

    return new, backward


def _attention(edge: Floats) -> tuple[Floats, Floats]:
    """Each series' shares for its causes, its effects, the unjoined and itself; and its degrees."""
    n = edge.shape[1]
    itself = np.broadcast_to(np.eye(n, dtype=edge.dtype), edge.shape)
    unjoined = (1 - edge) * (1 - _reverse(edge)) * (1 - itself)
    shares = np.stack([edge, _reverse(edge), unjoined, itself], axis=2)
    totals = shares.sum(axis=3, keepdims=True)
    return shares / (totals + 0.5), np.log1p(totals[:, :, :2, 0])


def _paths(belief: Belief) -> Floats:
    """How many chains, common causes and common effects each pair is expected to have."""
    edge = belief.edge
    back, joined = _reverse(edge), edge + _reverse(belief.p_alone)
    chains, sure = edge @ edge, joined**2
    counts = [chains, _reverse(chains), edge @ back, back @ edge, joined @ joined, sure @ sure]
    return 2 * np.stack([*map(np.log1p, counts), edge, back], axis=-1)


def _times(x: Floats, matrix: Floats) -> Floats:
    return (x.reshape(-1, x.shape[-1]) @ matrix).reshape(*x.shape[:-1], -1)


def _back(
    weights: Weights, into: Weights, name: str, x: Floats, slope: Floats, wanted: bool = True
) -> Floats:
    into[name] += x.reshape(-1, x.shape[-1]).T @ slope.reshape(-1, slope.shape[-1])
    return _times(slope, weights[name].T) if wanted else np.zeros((), x.dtype)


def _reverse(pairs: Floats) -> Floats:
    return pairs.swapaxes(1, 2)

"""Fitting the network to tables whose edges are known."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import attrs
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import Floats
from netsim_plugins.estimators.edges.auto.model import Model
from netsim_plugins.estimators.edges.auto.network import (
    Weights,
    beliefs,
    gradient,
    initial_weights,
    surprise,
)

_PAIRS_IN_A_BATCH = 1200
_TABLES_IN_A_BATCH = 12
_BATCHES_IN_A_STEP = 6
_RATE = 0.01
_DECAY = 0.03
_MOMENTUM = 0.9


class Example(NamedTuple):
    """One table's evidence, in half floats to save memory, and its true edges."""

    pairs: Floats
    nodes: Floats
    edges: NDArray[np.bool_]


def blank_model(examples: Sequence[Example], rng: Generator) -> Model:
    """Random weights, and the scales of these examples."""
    some = examples[:: len(examples) // 4000 + 1]
    pairs = _scale(
        np.concatenate([each.pairs[0, 1:9] for each in some]), [x.pairs for x in examples]
    )
    nodes = _scale(np.concatenate([each.nodes[:8] for each in some]), [x.nodes for x in examples])
    weights = initial_weights(pairs.shape[1], nodes.shape[1], rng)
    return Model(weights, pairs, nodes, max(len(each.edges) for each in examples))


def _scale(sample: Floats, everything: list[Floats]) -> Floats:
    sample = sample.astype(float)
    flat = (each.reshape(-1, each.shape[-1]).astype(np.float32) for each in everything)
    least, greatest = np.array([(each.min(axis=0), each.max(axis=0)) for each in flat]).swapaxes(
        0, 1
    )
    rows = sample.mean(axis=0), sample.std(axis=0) + 0.05, least.min(axis=0), greatest.max(axis=0)
    return np.array(rows, np.float32)


def fitted(
    start: Model,
    examples: Sequence[Example],
    passes: int,
    rng: Generator,
    advance: Callable[[int], None],
    boldness: float = 1.0,
) -> Model:
    """Descend from ``start``, in steps that shrink to nothing. Each pass advances by one."""
    weights = {name: each.copy() for name, each in start.weights.items()}
    most = max(start.most_series, *(len(each.edges) for each in examples))
    model = attrs.evolve(start, weights=weights, most_series=most)
    descent = _Descent(model.weights)
    for done in range(passes):
        batches = _batches(examples, rng)
        size = min(1 + len(batches) // 100, _BATCHES_IN_A_STEP)  # Few trials need steps too.
        for first in range(0, len(batches), size):
            slopes = {name: np.zeros_like(each) for name, each in model.weights.items()}
            for batch in batches[first : first + size]:
                gradient(model.weights, *_stacked(model, batch), slopes)
            share = (done + first / len(batches)) / passes
            descent.step(slopes, boldness * _RATE * min(0.05 + 40 * share, 1 - share))
        advance(1)
    return model


def mean_surprise(model: Model, examples: Sequence[Example]) -> float:
    """Minus the log probability that the model gives to the true edges, per series."""
    total = 0.0
    for batch in _batches(examples, np.random.default_rng(0)):
        pairs, nodes, edges = _stacked(model, batch)
        *_, (belief, _, _) = beliefs(model.weights, pairs, nodes)
        total += float(surprise(belief, edges).sum())
    return total / len(examples)


def _batches(examples: Sequence[Example], rng: Generator) -> list[list[Example]]:
    by_size = defaultdict(list)
    for index in rng.permutation(len(examples)):
        by_size[len(examples[index].edges)].append(examples[index])
    batches = [batch for n, alike in by_size.items() for batch in _cut(alike, n)]
    return [batches[index] for index in rng.permutation(len(batches))]


def _cut(examples: list[Example], n: int) -> Iterator[list[Example]]:
    size = min(math.ceil(_PAIRS_IN_A_BATCH / n**2), _TABLES_IN_A_BATCH)
    return (examples[start : start + size] for start in range(0, len(examples), size))


def _stacked(model: Model, batch: list[Example]) -> tuple[Floats, Floats, Floats]:
    pairs, nodes, edges = (np.array(each, np.float32) for each in zip(*batch, strict=True))
    return *model.inputs(pairs, nodes), edges


class _Descent:
    """Momentum, made orthogonal for each matrix (Muon), and scaled entry by entry for the rest."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.means = {name: np.zeros_like(each) for name, each in weights.items()}
        self.squares = {name: np.zeros_like(each) for name, each in weights.items()}
        self.steps = 0

    def step(self, slopes: Weights, rate: float) -> None:
        self.steps += 1
        for name, weight in self.weights.items():
            slope, mean = slopes[name], self.means[name]
            mean += (1 - _MOMENTUM) * (slope - mean)
            if weight.ndim == 2 and weight.shape[1] > 2:
                weight *= 1 - rate * _DECAY
                weight -= rate * _orthogonal(_MOMENTUM * mean + (1 - _MOMENTUM) * slope)
            else:
                self.squares[name] += (slope**2 - self.squares[name]) / min(self.steps, 100)
                weight -= 0.3 * rate * mean / (np.sqrt(self.squares[name]) + 1e-8)


def _orthogonal(matrix: Floats) -> Floats:
    """The same singular vectors, with singular values near 1, by a Newton–Schulz iteration."""
    x = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(5):
        gram = x.T @ x
        x = 3.4445 * x + x @ (2.0315 * gram @ gram - 4.775 * gram)
    return x

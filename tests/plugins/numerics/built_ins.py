"""Calling a built-in in each of its modes, on inputs that depend on no other built-in."""

import math
import warnings
from functools import cache
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import attrs
import numpy as np
from numpy.random import default_rng

import netsim

N = 12
SHORT = {"samples": 20}  # Rounding grows in a chaotic system.

REQUIRED = {
    "file": {"path": Path(__file__).with_name("edges.csv")},
    "networkx": {"name": "gnm_random_graph", "args": {"n": 20, "m": 40}},
    "nodes": {"nodes": (7, 2, 3)},
    "random_subset": {"fraction": 0.5},
    "boosted": {"lambda_s": 0.4},
    "threshold": {"value": 2.0},
    "spectral_communities": {"count": 3},
    "boosted_communities": {"count": 3},
    "spectral_templates": {"epsilon": 0.3},
    "top": {"count": 3},
    "logistic_maps": {"noise": 1.0},  # It is then often clipped, which forgets any rounding.
    "var": {"samples": 5000},
    "graph_filter": {"samples": 500, "sources": 4},
}
"""The settings of every case of a component."""

BASES = {
    "graph": "sparse_shape",
    "policy": "random_weights",
    "signal": {"type": "ising", **SHORT},
    "observer": "distortion",
}

FURTHER = {
    "file": [{"extract": 4}],
    "erdos_renyi": [{"p": 0.04, "connected": True}],
    "filter": [
        {"response": "polynomial", "coefficients": (1.0, 0.5, 0.1)},
        {"shift": "laplacian", "response": "heat"},
        {"shift": "laplacian", "response": "pseudo_inverse"},
    ],
    "var": [
        {"samples": math.inf},
        {"sampler": "moments", "samples": 1e7},
        {"recordings": 3},
        {"sampler": "moments", "max_lag": 20},
        {"common_noise": 2.0},
        {"common_noise": 2.0, "sampler": "moments"},
        {"common_noise": 2.0, "samples": math.inf},
    ],
    "graph_filter": [
        {"samples": math.inf},
        {"sources": None},
        {"noise": 0.5},
        {"noise": 0.5, "sampler": "moments"},
    ],
    "boosted": [{"threshold": 0.1}],
    "all": [{"noise": 0.5}],
    "random_subset": [{"fraction": None, "count": 3, "noise": 0.5}],
    "instrument": [
        {key: value}
        for key, value in {
            "every": 3,
            "smooth": 2.0,
            "band": (0.05, 0.2),
            "noise": 0.5,
            "missing": 0.2,
            "outliers": 0.05,
            "season": 1.0,
            "trend": 1.0,
            "shift": 1.0,
        }.items()
    ],
}
"""Cases beyond the defaults, and beyond each value of each switch and each choice of words."""


def cases(component):
    """The arrays that a component gives, for each setting and input that it accepts."""
    found, first = {}, SHORT if component.kind == "signal" else {}
    first = REQUIRED.get(component.type_name, first)
    if component.type_name == "drawn":
        first = {"base": netsim.component(component.kind, BASES[component.kind])}
    for settings in _settings(component):
        words = " ".join(f"{key}={value}" for key, value in settings.items()) or "defaults"
        call, inputs = CALLS[component.kind]
        # Each input meets the defaults, and each other setting the first input.
        for name in (
            inputs if not settings or component.kind in ("policy", "signal") else inputs[:1]
        ):
            try:
                with warnings.catch_warnings(action="ignore"):
                    arrays = call(component(**first | settings), name, default_rng(1))
            except netsim.InputError:
                continue
            found[f"{words} on {name}" if name else words] = arrays
    return found


def _settings(component):
    yield {}
    hints, fields = get_type_hints(component), attrs.fields_dict(component)
    for name, field in fields.items():
        for hint in (hints[name], *get_args(hints[name])):
            values = get_args(hint) if get_origin(hint) is Literal else ()
            values = (False, True) if hint is bool else values
            yield from ({name: value} for value in values if value != field.default)
    yield from (
        each for each in FURTHER.get(component.type_name, ()) if each.keys() <= fields.keys()
    )


@cache
def _graph(kind):
    n, rng = 320 if kind == "large" else N, default_rng(2)
    nodes = np.arange(n)
    sources, targets = np.r_[nodes, rng.integers(n, size=n)], np.r_[np.roll(nodes, 1), nodes // 3]
    weights = rng.uniform(0.5, 1, 2 * n)
    return netsim.Graph.from_edges(
        n, sources, targets, weights, directed=kind == "directed", attributes={"block": nodes % 3}
    )


def _matrix(kind):
    """Each row sums to 0.7."""
    weights = 0.08 * _graph(kind).adjacency.toarray()
    return weights + np.diag(0.7 - weights.sum(axis=1))


def _signal(kind, driven=False):
    """A vector autoregression, or if ``driven`` a filter's response to known inputs."""
    rng, rows = default_rng(3), 600
    inputs, values = rng.laplace(size=(rows, 4)), rng.normal(size=(rows, N))
    values += (kind == "common noise") * rng.normal(size=(rows, 1))
    if driven:
        gain = np.linalg.inv(np.eye(N) - 0.3 * _graph("undirected").adjacency.toarray())
        values = 0.3 * values + 3 * inputs @ gain[[0, 4, 7, 9]]
    else:
        matrix = _matrix("undirected")
        for t in range(1, rows):
            values[t] += matrix @ values[t - 1]
    if kind == "gaps":
        values[rng.random(values.shape) < 0.05] = values[200:230] = np.nan
    return netsim.ArraySignal(values, inputs=inputs if driven else None)


def _scores(component):
    rng, labels = default_rng(4), np.arange(N)
    if "communities" in component.requires:
        return netsim.Partition(rng.integers(3, size=N), labels)
    if "nodes" in component.requires:
        return netsim.NodeScores(_graph("undirected").degree + rng.normal(size=N), labels)
    z = 4.0 * (_graph("directed").adjacency.toarray() > 0) + rng.normal(size=(N, N))
    arrays = {"errors": np.ones((N, N)), "p_values": np.exp(-(z**2) / 2) / (1 + np.abs(z))}
    further = {name for name in component.requires if name not in ("edges", *arrays)}
    return netsim.EdgeScores(z, labels, **arrays, **dict.fromkeys(further, 1 / (1 + np.exp(2 - z))))


def _generate(model, _, rng):
    graph = model.generate(rng)
    numbers = {name: each for name, each in graph.attributes.items() if each.dtype.kind in "bif"}
    return {"adjacency": graph.adjacency.toarray(), **numbers}


def _combine(policy, kind, rng):
    graph = _graph(kind)
    return {"columns": policy.combine(graph, rng) @ np.eye(graph.n, N)}


def _simulate(process, kind, rng):
    signal = process.simulate(netsim.Operator(_matrix(kind)), _graph(kind), rng)
    seen = signal.probe([5, 0, 1, 8], noise=0.1, rng=rng)
    return {"covariances": [seen.covariance(lag) for lag in (2, 1, 0)]}


def _observe(observer, _, rng):
    seen = observer.observe(_signal("whole"), _graph("undirected"), rng)
    return {"labels": seen.labels, "series": seen.series()}


def _estimate(estimator, kind, rng):
    signal = _signal(kind, driven=estimator.needs.inputs or "nodes" in estimator.gives)
    scores = estimator.estimate(signal.probe(np.arange(N)), rng)
    names = ("values", "strength", "errors", "p_values", "influence")
    arrays = {name: getattr(scores, name, None) for name in names} | getattr(scores, "arrays", {})
    return {name: each for name, each in arrays.items() if each is not None}


def _split(clusterer, _, rng):
    decision = clusterer.split(_scores(clusterer))
    q_values = {} if decision.q_values is None else {"q_values": decision.q_values}
    return {"selected": decision.selected, **q_values}


def _measure(metric, _, rng):
    scores = _scores(metric)
    kind = "undirected" if "nodes" in metric.requires else "directed"
    truth = netsim.Truth(_graph(kind), netsim.Operator(_matrix(kind)), np.arange(N))
    decision = netsim.Decision(scores.strength > np.quantile(scores.strength, 0.75))
    return metric.measure(truth, scores, decision)


CALLS = {
    "graph": (_generate, [""]),
    "policy": (_combine, ["undirected", "directed", "large"]),
    "signal": (_simulate, ["undirected", "directed"]),
    "observer": (_observe, [""]),
    "estimator": (_estimate, ["whole", "gaps", "common noise"]),
    "clusterer": (_split, [""]),
    "metric": (_measure, [""]),
}

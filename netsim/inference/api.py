"""Edges and centrality from measured series: read, prepare, learn, and give a dataset."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim import defaults
from netsim.components.catalogue import catalogue_of
from netsim.components.conversion import converted
from netsim.components.making import Maker
from netsim.components.tables import as_table, merged, plain
from netsim.errors import InputError, NetsimWarning
from netsim.logbook import noted
from netsim.measured.data import MeasuredData
from netsim.measured.truth import note_if_transposed
from netsim.parameters import parameters_of
from netsim.preparation.redundancy import refuse_sums
from netsim.results.outline import Outline, recorded_name
from netsim.results.store import Records, Status, Store
from netsim.scores.scores import KINDS
from netsim.scores.stored import StoredScores
from netsim.trial.conduct import Caller
from netsim.trial.learning import Learner, answer_of, make_learner
from netsim.trial.sources import Measurement
from netsim.trial.trial import Point, stream
from netsim.values.operator import Truth

if TYPE_CHECKING:
    import xarray as xr

_KINDS = {"edges": "edges", "centrality": "nodes", "communities": "communities"}
"""The kind of scores that each task asks for."""


class TrialFailed(RuntimeError):
    """A component raised an error that is no fault of the input."""


def infer_edges(
    series: Any,
    *,
    estimator: Any = None,
    clusterer: Any = None,
    plugins: Sequence[str | os.PathLike[str]] = (),
    seed: int = 0,
    **data: Any,
) -> xr.Dataset:
    """Find which series influence which: ``score``, ``selected`` and more over ``target, source``.

    ``series`` is whatever ``read_series`` reads, and the other keys of a scenario's ``[data]`` are
    keywords: ``truth``, ``inputs``, ``transform``, ``prepare``, ``columns``, ``exclude``,
    ``start``, ``end``, and the options of ``read_series``. ``estimator`` and ``clusterer`` are
    names, tables or instances, as in a scenario; a table with no ``type`` sets parameters of the
    default. ``plugins`` are files of components.

    >>> rain, river = np.random.default_rng(0).normal(size=(2, 500))
    >>> river[1:] += 0.8 * rain[:-1]
    >>> netsim.ranked(netsim.infer_edges({"rain": rain, "river": river}))[["source", "target"]]
      source target
    0   rain  river
    """
    table = merged({"type": defaults.EDGE_ESTIMATOR}, as_table(plain(estimator), "estimator"))
    result = _infer("edges", {"series": series, **data}, table, clusterer, plugins, seed)
    if clusterer is None and "q_value" not in result and result.selected.any():
        advice = "these edges were not tested against chance: this estimator has no p-values"
        warnings.warn(advice, NetsimWarning, stacklevel=2)
    return result


def infer_centrality(
    series: Any,
    *,
    standardize: bool | None = None,
    estimator: Any = None,
    clusterer: Any = None,
    plugins: Sequence[str | os.PathLike[str]] = (),
    seed: int = 0,
    **data: Any,
) -> xr.Dataset:
    """Rank the series by centrality: ``score``, ``selected`` and more over ``node``.

    With ``inputs`` (one table or a list of them) it also gives ``influence`` over ``node, input``,
    and ``explained_share`` against ``chance_share``. Units don't count: each series is scaled to
    unit variance, or with inputs to unit variance of what they leave unexplained. ``standardize``
    set to true does the first in either case, and false keeps the units. The other keywords are
    those of ``infer_edges``.

    >>> hub, *leaves = np.random.default_rng(0).normal(size=(4, 500))
    >>> star = {"hub": hub, **{f"leaf {k}": 100 * (hub + x) for k, x in enumerate(leaves)}}
    >>> netsim.ranked(netsim.infer_centrality(star)).node[0]
    'hub'
    """
    default = defaults.CENTRALITY_ESTIMATOR
    if _listed(data.get("inputs")):
        default = defaults.CENTRALITY_ESTIMATOR_WITH_INPUTS
    table = merged({"type": default}, as_table(plain(estimator), "estimator"))
    data = {"series": series, **data}
    return _infer("centrality", data, table, clusterer, plugins, seed, standardize)


def _listed(inputs: Any) -> list[Any]:
    """The tables of inputs, given as one or as a list. A list of rows is one table."""
    if not isinstance(inputs, list | tuple):
        return [] if inputs is None else [inputs]
    is_table = len(inputs) and isinstance(inputs[0], int | float | list | tuple)
    return [inputs] if is_table else list(inputs)


def _infer(
    task: str,
    keys: Mapping[str, Any],
    estimator: dict[str, Any],
    clusterer: Any,
    plugins: Any,
    seed: int,
    standardize: bool | None = None,
) -> xr.Dataset:
    maker = Maker(catalogue_of(converted("plugins", plain(plugins), list[Path], Path.cwd())))
    if (seed := converted("seed", plain(seed), int, Path())) < 0:
        raise InputError(f"seed must be at least 0, got {seed}")
    if task == "centrality":
        estimator = _with_standardize(estimator, standardize, maker)
    learner = make_learner(maker, task, estimator=estimator, clusterer=plain(clusterer))
    _require_kind(task, learner.estimator.gives)
    data = maker.made("", "data", _data_table(keys), MeasuredData)

    caller, start = Caller(), perf_counter()
    with noted() as logbook:
        signal, known = data.load()
        observation = signal.probe(nodes := np.arange(len(signal.labels)))
        if task == "edges" and data.prepare:
            refuse_sums(observation.series(), observation.labels)
        truth = None if known is None else Truth(known, None, nodes)
        try:
            rng = partial(stream, seed, 0, f"learners.{task}")
            answer = answer_of(learner, observation, rng, caller)
            _require_kind(task, answer.scores.gives)
            both = answer.scores, answer.decision
            measures = learner.measure(truth, *both, caller) if truth else {}
            target = learner.target(truth, answer.scores, caller)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            caller.at_work = caller.at_work or learner.estimator
            raise TrialFailed(caller.blame(error, {})) from error
        if known is not None and task == "edges":
            note_if_transposed(answer.scores.unflatten(answer.scores.strength), known)

    outline = _outline(task, data, learner, maker, seed)
    recorded = (logbook.recorded | answer.recorded).items()
    numbers = {recorded_name(name, outline.taken_names): x for name, x in recorded} | measures
    numbers |= {"seconds": perf_counter() - start, "learner_seconds": answer.seconds}
    scores = StoredScores.of(*both, target, observation.input_labels)
    return _dataset(outline, numbers, logbook.notes, scores)


def _with_standardize(estimator: dict[str, Any], standardize: bool | None, maker: Maker) -> Any:
    """Unless told otherwise, an estimator that can standardize does."""
    if standardize is None:
        can = "standardize" in parameters_of(maker.find("estimator", estimator["type"]))
        by_noise = estimator["type"] == defaults.CENTRALITY_ESTIMATOR_WITH_INPUTS
        return {"standardize": "noise" if by_noise else True} | estimator if can else estimator
    return estimator | {"standardize": standardize}


def _data_table(keys: Mapping[str, Any]) -> dict[str, Any]:
    table = {key: value for key, value in keys.items() if value is not None}
    for key in table.keys() - {"series", "inputs", "truth"}:
        table[key] = plain(table[key].tolist() if hasattr(table[key], "tolist") else table[key])
    return table | {"inputs": _listed(table.get("inputs"))}


def _require_kind(task: str, gives: Sequence[str]) -> None:
    if (kinds := [each for each in gives if each in KINDS]) and _KINDS[task] not in kinds:
        other = next((name for name, kind in _KINDS.items() if kind in kinds), None)
        way = f"use infer {other}" if other else "use it in a scenario with [data]"
        raise InputError(f"this estimator gives {other or kinds[0]}, not {task}; {way}")


def _outline(task: str, data: MeasuredData, learner: Learner, maker: Maker, seed: int) -> Outline:
    """That of a study of this one trial, so that the result is shown and replayed as any other."""
    point = Point(
        Measurement(data), maker.made("observer", "observer", defaults.OBSERVER), (learner,)
    )
    study = {"name": task, "seed": seed, "runs": 1, "keep_scores": True}
    return Outline.of_points([point], maker.entries, study, {}, Path.cwd(), None)


def _dataset(
    outline: Outline, numbers: dict[str, float], notes: list[str], scores: StoredScores
) -> xr.Dataset:
    zero, store = np.zeros(1, int), Store()
    store.add(
        Records(
            keys=outline.keys,
            row=zero,
            run=zero,
            status=np.array([Status.OK], np.int8),
            texts=["\n".join(notes)],
            note=zero,
            numbers={name: np.array([value]) for name, value in numbers.items()},
            scores={0: scores},
        )
    )
    return store.dataset(outline).isel(learner=0, run=0)

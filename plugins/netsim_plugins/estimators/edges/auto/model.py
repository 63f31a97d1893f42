"""A fitted model: the network's weights and the scale of its inputs, as a file of plain arrays."""

import math
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import attrs
import numpy as np

from netsim import Floats, InputError
from netsim_plugins.estimators.edges.auto.evidence import VERSION, Evidence
from netsim_plugins.estimators.edges.auto.network import Belief, Weights, beliefs


@attrs.frozen(eq=False)
class Model:
    """Each scale has four rows: its statistics' mean, spread, least and greatest in training."""

    weights: Weights
    pair_scale: Floats
    node_scale: Floats
    most_series: int
    """In a table of the training. Beyond it, each series is taken to have no more edges."""

    def inputs(self, pairs: Floats, nodes: Floats) -> tuple[Floats, Floats]:
        """Standardised statistics, in place if they are single floats, within the range seen."""
        return _scaled(pairs, self.pair_scale), _scaled(nodes, self.node_scale)

    def believe(self, evidence: Evidence, advance: Callable[[int], None]) -> Belief:
        """The belief about one table, whose evidence is used up. Each round advances by one."""
        rarer = math.log(max(len(evidence.nodes) / self.most_series, 1))
        rounds = beliefs(
            self.weights, *self.inputs(evidence.pairs[None], evidence.nodes[None]), rarer
        )
        for each in rounds:
            belief = each[0]
            del each
            advance(1)
        return belief

    def save(self, file: BinaryIO) -> None:
        """Weights keep half their digits, which is all that they have."""
        halved: dict[str, Any] = {
            name: each.astype(np.float16) for name, each in self.weights.items()
        }
        rest = attrs.asdict(self, filter=attrs.filters.exclude("weights"))
        np.savez_compressed(file, evidence_version=VERSION, **rest, **halved)


def _scaled(statistics: Floats, scale: Floats) -> Floats:
    mean, spread, least, greatest = scale
    statistics = statistics.astype(np.float32, copy=False)
    np.maximum(statistics, least, out=statistics)
    np.minimum(statistics, greatest, out=statistics)
    statistics -= mean
    statistics /= spread
    return statistics


@cache
def shipped_model() -> Model:
    return read_model(Path(__file__).with_name("model.npz"))


def read_model(path: Path) -> Model:
    """A file that ``netsim train`` wrote. Nothing in it is run."""
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        version, most = int(arrays.pop("evidence_version")), int(arrays.pop("most_series"))
        scales = arrays.pop("pair_scale"), arrays.pop("node_scale")
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path} is not a model that `netsim train` wrote") from None
    if version != VERSION:
        raise InputError(f"{path} was trained by another release of netsim; train it again")
    return Model({name: each.astype(np.float32) for name, each in arrays.items()}, *scales, most)

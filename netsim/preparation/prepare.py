"""The one step that measured data, training and ``auto`` all apply."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netsim.preparation.cleaning import cleaned, own_means
from netsim.preparation.findings import Findings
from netsim.preparation.periods import Dates
from netsim.preparation.redundancy import note_redundant
from netsim.values.array_signal import ArraySignal
from netsim.values.arrays import Floats, Labels
from netsim.values.observation import Needs, Observation


class Prepared(NamedTuple):
    values: Floats
    """The recordings one after another, ``time × series``."""
    lengths: list[int]
    offsets: Floats | None
    """Recordings × nodes: the means that were taken out, if there are several recordings."""


def prepare(observation: Observation) -> Observation:
    """Take out of the series what is not interaction, where it is found, and warn of each thing.

    That is trends, level shifts and cycles, in known inputs too. A series that wanders like a
    random walk is replaced by its changes, which costs each recording its first row. Several
    recordings are each taken about their own mean. An observation that is already ``prepared``,
    or that has no series, is given back as it is.

    >>> values = np.random.default_rng(0).normal(size=(300, 2))
    >>> values[:, 0] += np.arange(300) / 20
    >>> seen = netsim.ArraySignal(values).probe([0, 1])
    >>> netsim.prepare(seen).series().std(axis=0).round().tolist()
    [1.0, 1.0]
    """
    if observation.prepared or observation.lacks(Needs(lag=None, series=True, samples=0)):
        return observation
    recordings, labels, n = observation.recordings(), observation.labels, len(observation.labels)
    if (input_labels := observation.input_labels) is not None:
        seams = np.cumsum([len(each) for each in recordings])[:-1]
        inputs_of = np.split(observation.inputs(), seams)
        recordings = [np.hstack(pair) for pair in zip(recordings, inputs_of, strict=True)]
        labels = np.concatenate([labels, input_labels], dtype=object)
    values, lengths, offsets = prepared_recordings(recordings, labels, n)
    return ArraySignal(
        values[:, :n],
        labels=observation.labels,
        inputs=None if input_labels is None else values[:, n:],
        input_labels=input_labels,
        lengths=lengths,
        prepared=True,
        offsets=offsets,
    ).probe(np.arange(n))


def prepared_recordings(
    recordings: Sequence[Floats],
    labels: Labels,
    nodes: int,
    dates: Sequence[Dates] | None = None,
    *,
    difference: bool = True,
    advice: str = "",
) -> Prepared:
    """Prepare recordings, ``time × series``. The series after the first ``nodes`` are inputs.

    ``advice`` ends the notes on what was changed.
    """
    findings = Findings(labels)
    raw = [each.T for each in recordings]
    clean, wanders = cleaned(raw, dates, np.arange(len(labels)), findings)
    wanders &= difference
    if wanders.any():
        # What seemed a trend or a shift in these may be the wandering itself, so start anew.
        findings.start_anew(np.flatnonzero(wanders))
        dates = None if dates is None else [each[1:] for each in dates]
        changes = [np.diff(each[wanders]) for each in raw]
        changes, _ = cleaned(changes, dates, np.flatnonzero(wanders), findings)
        for each, changed in zip(clean, changes, strict=True):
            each[wanders, 1:] = changed
        clean, raw = ([each[:, 1:] for each in x if each.shape[1] > 1] for x in (clean, raw))
    findings.tell(advice)
    lengths = [each.shape[1] for each in clean]
    values = np.concatenate([each.T for each in clean], out=np.empty((sum(lengths), len(labels))))
    note_redundant(values[:, :nodes], labels[:nodes])
    if len(raw) == 1:
        return Prepared(values, lengths, None)
    return Prepared(values, lengths, np.array([(own_means(x) * ~wanders)[:nodes] for x in raw]))

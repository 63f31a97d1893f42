"""The ``[data]`` table of a scenario."""

from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

import attrs

from netsim.errors import InputError
from netsim.interfaces import Component
from netsim.logbook import record
from netsim.parameters import parameter
from netsim.readers.layout import DECLARED, FILE_OPTIONS, SERIES_OPTIONS, Layout
from netsim.readers.once import Once
from netsim.values.graph import Graph
from netsim.values.signal import Signal

Data = TypeVar("Data", bound=type)


def _with_file_options(cls: Data) -> Data:
    """Declare each option of a ``Layout`` as a parameter, once for each kind of file."""
    for prefix, keys in FILE_OPTIONS.items():
        for key in keys:
            cls.__annotations__[prefix + key], doc = DECLARED[key]
            if prefix and key in SERIES_OPTIONS:
                doc = f"As ``{key}``, for the {prefix[:-1]}."
            setattr(cls, prefix + key, parameter(None, doc))
    return cls


@attrs.frozen(kw_only=True, eq=False)
@_with_file_options
class MeasuredData(Component):
    """Measured series, in place of a graph, a policy and a signal.

    Empty, constant, repeated and text columns are named and left out. An empty cell stays missing,
    and no lag is taken across a missing row. It records ``missing_share``; with inputs also
    ``explained_share``, ``chance_share`` (the same for inputs shifted in time) and
    ``chance_p_value``.
    """

    kind = "data"
    type_name = "data"

    series: Path | tuple[Path, ...] | object = parameter(
        ..., "File with a column for each node and a row for each time; or several files."
    )
    inputs: tuple[Path | object, ...] = parameter((), "Files of known inputs, matched by date.")
    truth: Path | object | None = parameter(
        None, "Edge list to score against: cause first, by label or by column number from 0."
    )
    transform: Literal["none", "diff", "log-return"] | None = parameter(
        None, "Use the series' changes, or those of their logarithms. Unset refuses random walks."
    )
    prepare: bool = parameter(
        True, "Take out trends, level shifts and cycles, and difference what wanders, where found."
    )
    columns: tuple[str | int, ...] = parameter((), "Use only these columns; * matches any text.")
    exclude: tuple[str | int, ...] = parameter((), "Leave out these columns, of series or inputs.")
    start: str | int | None = parameter(None, "First date, or row number, to use.")
    end: str | int | None = parameter(None, "Last date, or row number, to use.")

    def layout(self, prefix: str = "") -> Layout:
        """The options of the series, or with the prefix ``inputs_`` or ``truth_``, of those."""
        try:
            return Layout(**{key: getattr(self, prefix + key) for key in FILE_OPTIONS[prefix]})
        except InputError as error:  # It begins with the option's name.
            raise InputError(f"{prefix}{error}") from None

    def load(self) -> tuple[Signal, Graph | None]:
        """The signal, and the true graph on its nodes if there is one.

        The work is done once. Every call gives its warnings and numbers, so each trial has them.
        """
        signal, truth, recorded = self._once(self._read)
        for name, value in recorded.items():
            record(name, value)
        return signal, truth

    def _read(self) -> tuple[Signal, Graph | None, dict[str, float]]:
        from netsim.measured.loading import load
        from netsim.measured.preparation import prepared_signal
        from netsim.measured.truth import true_graph

        loaded = load(self)
        signal, recorded = prepared_signal(loaded, self.transform, self.prepare)
        if self.truth is None:
            return signal, None, recorded
        truth = true_graph(self.truth, self.layout("truth_"), loaded.columns, list(signal.labels))
        return signal, truth, recorded

    @cached_property
    def _once(self) -> Once:
        return Once()

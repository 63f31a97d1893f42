"""Saving what was inferred, in the format that a file's name asks for."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.drawing import FORMATS, save_figure
from netsim.errors import InputError
from netsim.files import refuse_to_replace, replacing, write_csv
from netsim.plots.inferred import plot_inferred
from netsim.publishing.report import report
from netsim.results.storage import save_dataset
from netsim.scores.answers import one_answer

if TYPE_CHECKING:
    import xarray as xr

SUFFIXES = (".csv", ".graphml", ".nc", ".html", *FORMATS)


def check_output(path: Path, overwrite: bool) -> None:
    """Raise ``InputError`` for an output that could not be saved, before any work is done."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path.name}: an output's name must end in {', '.join(SUFFIXES)}")
    refuse_to_replace(path, overwrite)


def save_inferred(
    result: xr.Dataset,
    path: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    all_pairs: bool = False,
) -> None:
    """Write one answer as a table, a graph, a dataset, a report or a plot, whole or not at all.

    The name ends in ``.csv``, ``.graphml``, ``.nc``, ``.html``, ``.png``, ``.svg`` or ``.pdf``.

    >>> netsim.save_inferred(netsim.NodeScores([0.6, 0.8], ["a", "b"]).to_dataset(), "nodes.csv")
    """
    check_output(path := Path(path), overwrite)
    suffix, (kind, answer) = path.suffix.lower(), one_answer(result)
    if suffix == ".nc":
        save_dataset(result, path)
    elif suffix == ".html":
        report(result, path)
    elif suffix == ".csv":
        with replacing(path) as partial:
            write_csv(kind.sheet(answer, all_pairs), partial)
    elif suffix == ".graphml":
        import networkx as nx

        with replacing(path) as partial:
            nx.write_graphml(nx.relabel_nodes(kind.network(answer, all_pairs), _in_xml), partial)
    else:
        save_figure(np.ravel(plot_inferred(result))[0].figure, path)


def _in_xml(label: Any) -> str:
    """XML can hold no control characters, even escaped; Unicode has a picture for each."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", lambda m: chr(0x2400 + ord(m[0])), str(label))

"""One learner's scores on measured series, as ranked tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from netsim.errors import InputError

if TYPE_CHECKING:
    import xarray as xr


def ranked(result: xr.Dataset, *, all_pairs: bool = False) -> pd.DataFrame:
    """The selected edges, or all the nodes, strongest first.

    Edges have ``source``, ``target``, ``weight``, ``strength`` and ``q_value``; symmetric scores
    list each pair once. ``all_pairs`` lists the others too, with ``selected``. Nodes have ``rank``,
    ``node``, ``score``, ``strength`` and ``selected``.
    """
    result = one_trial(result)
    if "target" not in result.score.dims:
        return _ranked_nodes(result)
    listed = result.strength.notnull().values if all_pairs else result.selected.values == 1
    targets, sources = np.nonzero(np.tril(listed) if is_symmetric(result) else listed)
    table = pd.DataFrame(
        {
            "source": result.source.values[sources],
            "target": result.target.values[targets],
            "weight": result.score.values[targets, sources],
            "strength": result.strength.values[targets, sources],
            "q_value": result.q_value.values[targets, sources] if "q_value" in result else np.nan,
        }
    )
    if all_pairs:
        table["selected"] = result.selected.values[targets, sources] == 1
    return _strongest_first(table, table.strength)


def ranked_influence(result: xr.Dataset) -> pd.DataFrame:
    """Which ``input`` acts on which ``node``, by the magnitude of its ``influence``."""
    influence = one_trial(result, "influence").influence.reset_coords(drop=True)
    table = influence.transpose("input", "node").to_series().reset_index()
    table = table[table.influence.abs() > 0]
    return _strongest_first(table, table.influence.abs())


def is_symmetric(result: xr.Dataset) -> bool:
    """Whether the scores are of unordered pairs."""
    arrays = (result[name].values for name in ("score", "strength", "selected"))
    return all(np.array_equal(each, each.T, equal_nan=True) for each in arrays)


def one_trial(result: xr.Dataset, variable: str = "score") -> xr.Dataset:
    """The result without ``learner`` and ``run``, which must each have a single value."""
    if variable not in result:
        raise InputError(f"this result has no {variable}")
    if several := [str(dim) for dim in result.status.dims if result.sizes[dim] > 1]:
        raise InputError(f"select one {' and one '.join(several)} first, with .sel()")
    result = result.squeeze(result.status.dims)
    # In a study, what only other learners give is there as NaN.
    unused = [name for name, each in result.items() if each.ndim and each.isnull().all()]
    if variable in unused:
        raise InputError(f"this learner gave no {variable}")
    return result.drop_vars(unused)


def _ranked_nodes(result: xr.Dataset) -> pd.DataFrame:
    names = [name for name in ("node", "score", "strength", "q_value") if name in result]
    table = pd.DataFrame({name: result[name].values for name in names})
    table = _strongest_first(table.assign(selected=result.selected.values == 1), table.strength)
    table.insert(0, "rank", table.index + 1)
    return table


def _strongest_first(table: pd.DataFrame, strength: pd.Series) -> pd.DataFrame:
    return table.iloc[np.argsort(-strength.to_numpy(), kind="stable")].reset_index(drop=True)

"""The dataset of one learner in one trial, as its kind of scores lists it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from netsim.errors import InputError
from netsim.scores.nodes import influence_table
from netsim.scores.scores import KINDS, Scores
from netsim.scores.stored import PLAIN_KINDS

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


def ranked(result: xr.Dataset, *, all_pairs: bool = False) -> pd.DataFrame:
    """The selected edges, or all the nodes, strongest first.

    Edges have ``source``, ``target``, ``weight``, ``strength`` and ``q_value``; symmetric scores
    list each pair once. ``all_pairs`` lists the others too, with ``selected``. Nodes have ``rank``,
    ``node``, ``score``, ``strength`` and ``selected``. The scores' further arrays are columns too.

    >>> netsim.ranked(netsim.NodeScores([0.6, 0.8], ["a", "b"]).to_dataset()).node.tolist()
    ['b', 'a']
    """
    kind, answer = one_answer(result)
    return kind.table(answer, all_pairs)


def ranked_influence(result: xr.Dataset) -> pd.DataFrame:
    """Which ``input`` acts on which ``node``, by the magnitude of its ``influence``.

    >>> scores = netsim.NodeScores([0.6, 0.8], ["a", "b"], influence=[[0.0], [2.0]])
    >>> netsim.ranked_influence(scores.to_dataset())
       input node  influence
    0      0    b        2.0
    """
    return influence_table(one_answer(result, "influence")[1])


def one_answer(result: xr.Dataset, variable: str = "score") -> tuple[type[Scores], xr.Dataset]:
    """The kind of a result's only answer, and the result without ``learner`` and ``run``.

    A kind whose plugin is not loaded is listed and drawn as plain ``Scores``.
    """
    if not any(each.attrs.get("array", name) == variable for name, each in result.items()):
        raise InputError(f"this result has no {variable}")
    dims = result.status.dims if "status" in result else ()
    if several := [str(dim) for dim in dims if result.sizes[dim] > 1]:
        raise InputError(f"select one {' and one '.join(several)} first, with .sel()")
    result = result.squeeze(dims)
    # In a study, what only other learners give is there as NaN.
    result = result.drop_vars([name for name, x in result.items() if x.ndim and x.isnull().all()])
    names = {name: x.attrs["array"] for name, x in result.items() if "array" in x.attrs}
    result = result.rename({old: new for old, new in names.items() if new not in result.variables})
    if variable not in result:
        raise InputError(f"this learner gave no {variable}")
    named = result.scores_kind.item() if "scores_kind" in result.coords else None
    return KINDS.get(named or PLAIN_KINDS.get(result.score.dims, ""), Scores), result

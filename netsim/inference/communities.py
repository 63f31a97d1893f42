"""Communities from measured series."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from netsim.components.tables import as_table, merged, plain
from netsim.errors import InputError
from netsim.inference.api import _infer, _listed

if TYPE_CHECKING:
    import xarray as xr


def infer_communities(
    series: Any,
    *,
    count: int | None = None,
    estimator: Any = None,
    clusterer: Any = None,
    plugins: Sequence[str | os.PathLike[str]] = (),
    seed: int = 0,
    **data: Any,
) -> xr.Dataset:
    """Find the groups of series that move together: ``community`` and ``strength`` over ``node``.

    The number of groups is chosen from the data, unless ``count`` gives it. Where there are none,
    every series is in community 0. With ``inputs``, the groups are found from the responses to
    them. The other keywords are those of ``infer_edges``, but for ``truth``.

    >>> rng = np.random.default_rng(0)
    >>> series = rng.normal(size=(300, 2)).repeat(4, axis=1) + rng.normal(size=(300, 8))
    >>> netsim.infer_communities(series).community.values.tolist()
    [0, 0, 0, 0, 1, 1, 1, 1]
    """
    if data.get("truth") is not None:
        raise InputError("a truth lists edges, and communities cannot be scored against those")
    default = "boosted_communities" if _listed(data.get("inputs")) else "spectral_communities"
    table = merged({"type": default}, as_table(plain(estimator), "estimator"))
    table |= {} if count is None else {"count": plain(count)}
    return _infer("communities", {"series": series, **data}, table, clusterer, plugins, seed)

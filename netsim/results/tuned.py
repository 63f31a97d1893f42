"""What a result says of its tuning."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


def tuned_learners(results: xr.Dataset) -> dict[str, Any]:
    """By learner: its ``metric``, ``better`` and ``runs``, and the coordinates of its ``keys``."""
    return dict(json.loads(results.attrs.get("tuned", "{}")))


def tuning_notes(results: xr.Dataset) -> list[str]:
    return list(json.loads(results.attrs.get("tuning_notes", "[]")))


def chosen_values(results: xr.Dataset) -> pd.DataFrame:
    """The value ``chosen`` for each tuned ``key`` of each ``learner``, at each point."""
    import pandas as pd

    rows = []
    for learner, tuning in tuned_learners(results).items():
        for key, name in tuning["keys"].items():
            chosen = results[name]
            for cell in np.ndindex(chosen.shape):
                one = chosen[cell]
                where = {dim: one[dim].item() for dim in chosen.dims}
                rows.append(where | {"learner": learner, "key": key, "chosen": one.item()})
    return pd.DataFrame(rows, dtype=object)

"""The framework's own numbers: streams, covariances, measurement noise, and measured data."""

import tempfile
import warnings
from pathlib import Path

import numpy as np

import netsim

UNPREPARED = {"prepare": False}
LEARNERS = {f"lag{lag}": {"estimator": {"type": "witness_estimator", "lag": lag}} for lag in (0, 3)}


def version():
    from netsim.results.identity import NUMERICS

    return NUMERICS


def cases():
    found = {}
    for in_blocks in (False, True):
        for noise in (0.0, 2.0):
            found[f"in_blocks={in_blocks} noise={noise}"] = _seen(
                graph="witness_graph",
                policy="witness_policy",
                signal={"type": "witness_signal", "in_blocks": in_blocks},
                observer={"type": "witness_observer", "noise": noise},
            )
    with tempfile.TemporaryDirectory() as folder:
        for name, (text, settings) in _tables().items():
            (path := Path(folder, "series.csv")).write_text(text)
            found[f"measured {name}"] = _seen(data={"series": str(path), **UNPREPARED, **settings})
    return found


def _seen(**stages):
    plugins = [str(Path(__file__).with_name("witnesses.py"))]
    scenario = {"seed": 7, "runs": 2, "keep_scores": True, "plugins": plugins, "learners": LEARNERS}
    with warnings.catch_warnings(action="ignore"):
        results = netsim.run(scenario | stages, workers=1)
    assert (results.status == 0).all()
    names = [name for name in results if name.startswith("seen_") or name == "score"]
    order = [dim for dim in ("learner", "run", "target", "source") if dim in results.dims]
    return {name: results[name].transpose(*order, missing_dims="ignore").values for name in names}


def _tables():
    """Each table's text, and the settings that it is read with."""
    rng, rows = np.random.default_rng(5), np.arange(240)
    noise = rng.normal(size=(len(rows) + 1, 3))
    values = 10 + noise[1:] + 0.5 * noise[:-1, ::-1]
    holed = np.where(rng.random(values.shape) < 0.1, np.nan, values)

    def table(times, values):
        lines = (",".join(map(str, [t, *row])) for t, row in zip(times, values, strict=True))
        return "\n".join(["time,a,b,c", *lines]).replace("nan", "")

    return {
        "whole": (table(rows, values), {}),
        "empty cells": (table(rows, holed), {}),
        "missing rows": (table(rows + 5 * (rows > 100), values), {}),
        "stacked recordings": (table(rows % 60, values), {}),
        "stacked recordings with empty cells": (table(rows % 60, holed), {}),
        "differences": (table(rows, holed), {"transform": "diff"}),
        "log returns": (table(rows, values), {"transform": "log-return"}),
    }

"""The file of stored numbers, and what it holds numbers of."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from netsim_plugins import netsim_components
from tests.plugins.numerics import built_ins, framework

FILE = Path(__file__).with_name("numbers.json")
# Paths are simulated in single precision, where machines differ in the seventh digit.
TOLERANCE = 1e-5


class Subject(NamedTuple):
    version: int
    cases: Callable[[], dict]
    """Gives the arrays of each case, by name."""


def subjects():
    return {"framework": Subject(framework.version(), framework.cases)} | {
        f"{each.kind} {each.type_name}": Subject(
            getattr(each, "numerics", 1), partial(built_ins.cases, each)
        )
        for each in netsim_components()
    }


def digest(arrays):
    """Each array as its length and its projection on a fixed vector, which also sees the order."""
    digests = {}
    for name, array in arrays.items():
        flat = np.nan_to_num(np.ravel(array).astype(float), nan=-0.37, posinf=0.61, neginf=-0.83)
        length, projection = np.linalg.norm(flat), flat @ np.cos(np.arange(len(flat)) ** 1.5)
        digests[name] = [float(f"{each:.8g}") for each in (length, projection)]
    return digests


def is_same(found, stored):
    """Whether each stored array was found again, to rounding. Further arrays may have come."""
    return all(
        name in found and np.allclose(found[name], each, rtol=0, atol=TOLERANCE * each[0] + 1e-12)
        for name, each in stored.items()
    )


def load():
    return json.loads(FILE.read_text())


def save(stored):
    """One case a line, so that a change to the file shows which numbers changed."""
    entries = []
    for name, entry in sorted(stored.items()):
        cases = (
            f" {json.dumps(case)}: {json.dumps(each)}" for case, each in entry["cases"].items()
        )
        head = f'"{name}": {{"numerics": {entry["numerics"]}, "cases": {{\n'
        entries.append(head + ",\n".join(cases) + "}}")
    FILE.write_text("{\n" + ",\n".join(entries) + "\n}\n")

"""Printing what a tuning chose."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from netsim.cli.printing import print_table, tell

if TYPE_CHECKING:
    import xarray as xr


def print_tuned(results: xr.Dataset) -> None:
    """The chosen values and the notes on them, if a learner was tuned."""
    from netsim.components.conversion import shown
    from netsim.results.tuned import chosen_values, tuned_learners, tuning_notes

    if not (learners := tuned_learners(results)):
        return
    chosen = chosen_values(results)
    print()
    cells = [[x if isinstance(x, str) else shown(x) for x in row] for row in chosen.to_numpy()]
    print_table(list(chosen), cells)
    print()
    for name, each in learners.items():
        best = {"higher": "highest", "lower": "lowest"}[each["better"]]
        print(f"{name} was tuned for the {best} {each['metric']}, on {each['runs']:,} other runs.")
    sys.stdout.flush()
    for note in tuning_notes(results):
        tell(f"note: {note}")

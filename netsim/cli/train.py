"""``netsim train``."""

from pathlib import Path
from typing import Annotated

import typer

import netsim
from netsim.cli.printing import tell
from netsim.cli.study import Assignments, Runs, ScenarioFile


def train(
    path: ScenarioFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model's file, NAME.npz.")],
    runs: Runs = None,
    assignments: Assignments = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start from nothing, not from the shipped model.")
    ] = False,
    passes: Annotated[int, typer.Option(help="Times that the fit goes through the trials.")] = 12,
    workers: Annotated[int | None, typer.Option(help="Processes. Default: all cores.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
) -> None:
    """Fit the estimator auto to a scenario's trials."""
    from netsim.components.tables import read_assignment

    training = netsim.train(
        path,
        output,
        runs=runs,
        overrides=dict(map(read_assignment, assignments or ())),
        fresh=fresh,
        passes=passes,
        workers=workers,
        overwrite=overwrite,
    )
    print(
        f"Of {training.trials:,} trials, some were kept out of the fit. On those, the loss went "
        f"from {training.loss_before:.3f} to {training.loss_after:.3f}."
    )
    tell(f"Saved {output}. To use it: --set estimator.model={output}")

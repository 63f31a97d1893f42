"""``netsim run`` and ``netsim check``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from netsim.cli.options import declared_by, taking
from netsim.cli.printing import tell
from netsim.cli.summary import print_summary
from netsim.cli.tuned import print_tuned

if TYPE_CHECKING:
    from netsim.runner.runner import Runner
    from netsim.scenario.model import Scenario

ScenarioFile = Annotated[Path, typer.Argument(metavar="SCENARIO", help="A TOML file.")]
Runs = Annotated[int | None, typer.Option(help="Runs at each point, in place of the scenario's.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in graph.n=500."),
]


def _how(
    workers: Annotated[int | None, typer.Option(help="Processes. Default: all cores.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Drop stored trials that don't fit this scenario.")
    ] = False,
    debug: Annotated[
        bool, typer.Option("--debug", help="Run in one process, and show an error's traceback.")
    ] = False,
) -> None:
    """Declares the options of every command that runs trials."""


runs_trials = taking(*declared_by(_how))


def load(path: Path, runs: int | None, assignments: list[str] | None) -> "Scenario":
    from netsim.components.tables import read_assignment
    from netsim.scenario.load import load_scenario

    return load_scenario(path, dict(map(read_assignment, assignments or ())), runs)


@runs_trials
def run(
    path: ScenarioFile,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The result file. Default: results/NAME.nc."),
    ] = None,
    runs: Runs = None,
    assignments: Assignments = None,
    **how: Any,
) -> None:
    """Run a scenario, or what is missing of it; save the results and print their summary."""
    from netsim.results.store import Status
    from netsim.runner.runner import Interrupted, Runner
    from netsim.runner.study import run_study

    scenario = load(path, runs, assignments)
    output = output or Path("results", f"{scenario.name}.nc")
    runner = Runner(output=output, **how)
    try:
        results = run_study(scenario, runner)
    except KeyboardInterrupt as stop:
        if isinstance(stop, Interrupted):
            done = (stop.results.status != Status.PENDING).all("learner")
            tell(f"Stopped, with {int(done.sum()):,} of {done.size:,} trials stored for {output}.")
        tell("Run the same command again to go on.")
        raise typer.Exit(130) from None
    print_summary(results)
    print_tuned(results)
    if (results.status == Status.PENDING).any():
        tell("Stopped early, since the first trials all failed the same way.")
    conclude(
        runner, (results.status == Status.FAILED).any() or results.attrs.get("tuning_failures")
    )


def conclude(runner: "Runner", failed: Any) -> None:
    """Say what became of the output, and exit with 1 if a trial failed."""
    reused = f" ({runner.reused:,} trials were stored already)" if runner.reused else ""
    tell(f"Saved {runner.output}{reused}." if runner.saved else f"Left {runner.output} as it was.")
    if failed:
        tell("Running this again retries the failures; --debug shows a traceback.")
        raise typer.Exit(1)


def check(path: ScenarioFile, runs: Runs = None, assignments: Assignments = None) -> None:
    """Check a scenario, and print the number of trials and the dataset's shape."""
    from netsim.runner.runner import Runner
    from netsim.runner.tuning import candidates_of
    from netsim.scenario.coordinates import outline_of

    scenario = load(path, runs, assignments)
    outline, points = outline_of(scenario), len(scenario.points)
    runner = Runner(workers=1, progress=False)
    runner.check(scenario, outline, strictly=True)
    shape = ", ".join(f"{dim}: {n}" for dim, n in zip(outline.dims, outline.shape, strict=True))
    tuning = ""
    if scenario.tunings:
        candidates = candidates_of(scenario)
        runner.check(candidates, outline_of(candidates), strictly=True)
        tuning = (
            f", after {points * candidates.runs:,} to tune {len(candidates.learners)} candidates"
        )
    print(f"{scenario.title} is valid: {points * scenario.runs:,} trials{tuning}")
    print(f"dimensions: {shape}")
    variables = [*outline.expected, "seconds", "learner_seconds", "status", "note"]
    print(f"variables: {', '.join(variables)}")

"""``netsim report``, ``netsim export`` and ``netsim schema``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from netsim.cli.components import PluginFiles
from netsim.cli.printing import tell
from netsim.cli.results import ResultFile, Scenario, opened_with_plugins
from netsim.errors import InputError


def report(
    path: ResultFile,
    output: Annotated[
        Path | None, Option("--output", "-o", help="An .html file. Default: RESULT.html.")
    ] = None,
    scenario: Scenario = None,
) -> None:
    """Write one HTML page with the figures, tables, notes, scenario and versions."""
    import netsim

    output = output or path.with_name(f"{path.stem}.html")
    netsim.report(opened_with_plugins(path, scenario), output)
    tell(f"Saved {output}.")


def export(
    path: ResultFile,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="A new folder.")],
    data: Annotated[
        bool, Option("--data", help="Copy the data files too, and don't just list their hashes.")
    ] = False,
    scenario: Scenario = None,
) -> None:
    """Write a folder with all that someone else needs to get the same numbers."""
    from netsim.publishing.export import export

    for note in export(opened_with_plugins(path, scenario), output, scenario, data):
        tell(f"note: {note}")
    if not data and (output / "SHA256SUMS").exists():
        tell("The data files are listed in SHA256SUMS, and not copied; --data copies them.")
    tell(f"Saved {output}. Its README.md says how to run it.")


def schema(
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .json file. Default: print it.")
    ] = None,
    plugin: PluginFiles = None,
) -> None:
    """Print the JSON Schema of a scenario, with which an editor completes and checks one."""
    import json

    from netsim.components.catalogue import catalogue_of
    from netsim.files import replacing
    from netsim.scenario.schema import scenario_schema

    if output and output.suffix.lower() != ".json":
        raise InputError(f"a schema's name must end in .json, got {output.name}")
    catalogue = catalogue_of(plugin or [])
    for fault in catalogue.faults():
        tell(f"note: {fault}")
    text = json.dumps(scenario_schema(catalogue.entries()), indent=1, allow_nan=False)
    if output is None:
        print(text)
    else:
        with replacing(output) as partial:
            partial.write_text(f"{text}\n", encoding="utf-8")

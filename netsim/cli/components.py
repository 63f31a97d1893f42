"""``netsim list`` and ``netsim describe``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from netsim.cli.printing import print_table, tell
from netsim.errors import InputError, suggest

if TYPE_CHECKING:
    from netsim.components.catalogue import Entry

PluginFiles = Annotated[
    list[Path] | None,
    typer.Option("--plugin", help="A plugin file to look in too.", exists=True, dir_okay=False),
]


def _entries(files: list[Path] | None) -> list["Entry"]:
    from netsim.components.catalogue import catalogue_of
    from netsim.interfaces import INTERFACES

    catalogue = catalogue_of(files or [])
    for fault in catalogue.faults():
        tell(f"note: {fault}")
    kinds = list(INTERFACES)
    return sorted(catalogue.entries(), key=lambda e: (kinds.index(e.component.kind), e.name))


def list_components(
    kind: Annotated[str | None, typer.Argument(help="Only this kind, such as graph.")] = None,
    plugin: PluginFiles = None,
) -> None:
    """List the components, and where each comes from."""
    from netsim.components.reference import headline
    from netsim.interfaces import INTERFACES

    spellings = {"policies": "policy"} | {f"{k}{s}": k for k in INTERFACES for s in ("", "s")}
    if kind and kind.lower() not in spellings:
        raise InputError(f"there is no kind {kind!r}; {suggest(kind, INTERFACES)}")
    rows = [
        (each.component.kind, each.name, each.plugin.title, headline(each))
        for each in _entries(plugin)
        if not kind or each.component.kind == spellings[kind.lower()]
    ]
    print_table(("kind", "name", "from", "what it does"), rows)


def describe(
    name: Annotated[str, typer.Argument(help="A name from `netsim list`.")],
    plugin: PluginFiles = None,
) -> None:
    """Show one component's description, its parameters and a table to paste."""
    from netsim.components.reference import docstring, parameter_rows, snippet

    entries = _entries(plugin)
    found = [each for each in entries if name in (each.component.type_name, each.qualified)]
    if not found:
        hint = suggest(name, (each.name for each in entries))
        raise InputError(f"there is no component named {name!r}; {hint}")
    for entry in found:
        print(f"{entry.name}: {entry.component.kind}, from {entry.plugin.title}\n")
        print(docstring(entry), end="\n\n")
        for key, accepts, default, doc in parameter_rows(entry):
            print(f"  {key} ({accepts}; {default})" + (f"\n      {doc}" if doc else ""))
        print(f"\n{snippet(entry)}\n")

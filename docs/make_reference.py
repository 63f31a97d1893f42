"""Write components.md and api.md from the source: ``python docs/make_reference.py``."""

import inspect
import re
from functools import cached_property
from pathlib import Path

import netsim
import netsim.testing
from netsim.components.catalogue import Catalogue
from netsim.components.reference import docstring, parameter_rows
from netsim.interfaces import INTERFACES

COMPONENTS = """# Components

The built-ins, by kind. `netsim list` and `netsim describe NAME` print the same, for plugins too.
`python docs/make_reference.py` writes this page from their declarations.
"""
API = """# Python reference

Every public name, with its docstring. The examples run as they stand, after
`import attrs, netsim, numpy as np`. `python docs/make_reference.py` writes this page.
"""
# A name's section goes by the first of these that its module's name starts with.
SECTIONS = {
    "Running a study": ("runner", "search", "components.making", "trial"),
    "Measured series": ("inference", "readers", "preparation", "training", "scores.answers"),
    "Summaries, tables and plots": ("results", "plots", "publishing"),
    "The kinds of component": ("interfaces", "dynamics"),
    "The values that components exchange": ("values", "scores"),
    "Tools for a plugin": ("",),
}
ALIASES = {
    "Floats": "The type of a numpy array of floats, for annotations.",
    "Indices": "The type of a numpy array of whole numbers, for annotations.",
    "hookimpl": "The decorator of a plugin's function `netsim_components`.",
}


def components_page() -> str:
    entries = sorted(Catalogue().entries(), key=lambda entry: entry.name)
    by_kind = {
        kind: [e for e in entries if e.component.kind == kind and e.plugin.name == "netsim"]
        for kind in INTERFACES
    }
    lines = [COMPONENTS, "| Kind | Types |", "|---|---|"]
    for kind, members in by_kind.items():
        lines.append(f"| {kind} | {', '.join(f'[`{e.name}`](#{e.name})' for e in members)} |")
    for kind, members in by_kind.items():
        lines += ["", f"## {kind.capitalize()}"]
        for entry in members:
            lines += ["", f"### {entry.name}", "", docstring(entry)]
            parameters = [(f"`{key}`", *rest) for key, *rest in parameter_rows(entry)]
            lines += table(("Parameter", "Accepts", "Default", "Meaning"), parameters)
            variables = getattr(entry.component, "variables", ())
            lines += table(
                ("Variable", "Meaning"), [(f"`{v.name}`", v.long_name) for v in variables]
            )
            if clusterer := getattr(entry.component, "default_clusterer", None):
                lines += ["", f"Its default clusterer is [`{clusterer}`](#{clusterer})."]
    return "\n".join(lines) + "\n"


def table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> list[str]:
    cells = [[cell.replace("|", r"\|") for cell in row] for row in (header, *rows)]
    first, *rest = (f"| {' | '.join(row)} |" for row in cells)
    return ["", first, "|---" * len(header) + "|", *rest] if rows else []


def api_page() -> str:
    named = {name: getattr(netsim, name) for name in netsim.__all__ if name not in ALIASES}
    named["testing.check_component"] = netsim.testing.check_component
    sections = {title: [] for title in SECTIONS}
    for name in sorted(named, key=lambda name: (name[0].isupper(), name)):
        module = named[name].__module__.removeprefix("netsim.")
        sections[next(t for t, starts in SECTIONS.items() if module.startswith(starts))].append(
            name
        )
    lines = [API, "| Section | Names |", "|---|---|"]
    for title, names in sections.items():
        lines.append(f"| {title} | {', '.join(f'`{name}`' for name in names)} |")
    for title, names in sections.items():
        lines += ["", f"## {title}"]
        for name in names:
            lines += ["", f"### netsim.{name}", *described(name, named[name])]
    lines += ["", "### Other names"]
    lines += table(("Name", "Is"), [(f"`netsim.{name}`", text) for name, text in ALIASES.items()])
    return "\n".join(lines) + "\n"


def described(name: str, value: object) -> list[str]:
    prose, _, example = inspect.cleandoc(value.__doc__).partition("\n\n>>> ")
    lines = ["", prose.replace("``", "`")]
    made_by_users = not inspect.isclass(value) or (
        inspect.isfunction(value.__init__) or hasattr(value, "_fields")
    )
    if made_by_users and not inspect.isabstract(value):
        lines = ["", f"`{name}{signature(value)}`", *lines]
    if inspect.isclass(value):
        lines += table(("Member", "Meaning"), list(members(value)))
    return [*lines, "", "```pycon", f">>> {example}", "```"]


def signature(function: object) -> str:
    given = inspect.signature(function).parameters.values()
    kept = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    text = str(inspect.Signature(kept)).replace("=NOTHING", "=…")
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def members(cls: type):
    """Its own documented methods, properties and attributes."""
    for name, member in vars(cls).items():
        is_property = isinstance(member, property | cached_property)
        if name[0] != "_" and (is_property or inspect.isroutine(member)) and member.__doc__:
            call = "" if is_property else signature(getattr(cls, name))
            yield f"`{name}{call}`", " ".join(member.__doc__.replace("``", "`").split())
    fields = re.findall(r'^    (\w+)(?::| =) .*\n    """(.*?)"""', inspect.getsource(cls), re.M)
    yield from ((f"`{name}`", text.replace("``", "`")) for name, text in fields if name[0] != "_")


PAGES = {"components.md": components_page, "api.md": api_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        Path(__file__).with_name(file).write_text(page(), encoding="utf-8")

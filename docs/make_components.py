"""Write components.md from the built-ins' declarations: ``python docs/make_components.py``."""

from pathlib import Path

from netsim.components.catalogue import Catalogue
from netsim.components.reference import docstring, parameter_rows
from netsim.interfaces import INTERFACES

PAGE = Path(__file__).with_name("components.md")
HEAD = """# Components

The built-ins, by kind. `netsim list` and `netsim describe NAME` print the same, for plugins too.
`python docs/make_components.py` writes this page from their declarations.
"""


def page() -> str:
    entries = sorted(Catalogue().entries(), key=lambda entry: entry.name)
    by_kind = {
        kind: [e for e in entries if e.component.kind == kind and e.plugin.name == "netsim"]
        for kind in INTERFACES
    }
    lines = [HEAD, "| Kind | Types |", "|---|---|"]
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


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

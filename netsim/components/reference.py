"""Describing a component from its declaration."""

import inspect

from netsim.components.catalogue import Entry
from netsim.components.conversion import accepted, limits, shown
from netsim.parameters import Parameter, parameters_of


def headline(entry: Entry) -> str:
    """The first paragraph of a component's docstring, on one line."""
    return " ".join(docstring(entry).partition("\n\n")[0].split())


def docstring(entry: Entry) -> str:
    """Without its examples in Python, if it ends with any."""
    text = inspect.cleandoc(entry.component.__doc__ or "").partition("\n\n>>>")[0]
    return text.replace("``", "`")


def parameter_rows(entry: Entry) -> list[tuple[str, str, str, str]]:
    """Each parameter's key, what it accepts, its default and its description."""
    return [
        (key, ", ".join([accepted(each.type), *limits(each)]), _default(each), each.doc)
        for key, each in parameters_of(entry.component).items()
    ]


def _default(parameter: Parameter) -> str:
    if parameter.required:
        return "required"
    return "unset" if parameter.default is None else shown(parameter.default)


def snippet(entry: Entry) -> str:
    """A table for a scenario. A parameter with no default is left as a comment to fill in."""
    kind = entry.component.kind
    header = {
        "estimator": "[learners.first.estimator]",
        "clusterer": "[learners.first.clusterer]",
        "metric": "[[metrics]]",
    }.get(kind, f"[{kind}]")
    lines = [
        f"# {key} =    ({default})" if default in ("required", "unset") else f"{key} = {default}"
        for key, _, default, _ in parameter_rows(entry)
    ]
    return "\n".join([header, f"type = {shown(entry.name)}", *lines])

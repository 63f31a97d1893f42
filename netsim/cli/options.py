"""Options that several commands share, each declared once."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar, get_args, get_origin

from typer import Option

from netsim.readers.layout import DECLARED

Command = TypeVar("Command", bound=Callable[..., Any])


def taking(*shared: inspect.Parameter) -> Callable[[Command], Command]:
    """Give a command further options, which reach it as its ``**keywords``."""

    def extended(command: Command) -> Command:
        every = [*declared_by(command), *shared]
        command.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in every}
        return command

    return extended


def declared_by(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Those of a function's parameters that are arguments or options of a command."""
    parameters = inspect.signature(function).parameters.values()
    declared = (each for each in parameters if get_origin(each.annotation) is Annotated)
    return [each.replace(kind=each.KEYWORD_ONLY) for each in declared]


def file_flags(keys: Iterable[str], prefix: str = "") -> list[inspect.Parameter]:
    """Options of a ``Layout`` as flags. Those with a prefix are too many to list in the help."""
    flags = []
    for key in keys:
        (hint, doc), name = DECLARED[key], (prefix + key).replace("_", "-")
        [first, *_] = get_args(hint)
        kind: Any = list[str] if get_origin(first) is tuple else first
        spelling = f"--{name}/--no-{name}" if kind is bool else f"--{name}"
        metavar = None if kind is bool else "N" if kind is int else "TEXT"
        flag = Option(spelling, help=doc, metavar=metavar, hidden=bool(prefix), show_default=False)
        flags.append(
            inspect.Parameter(
                prefix + key,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[kind | None, flag],
            )
        )
    return flags

"""A scenario as nested tables: reading it, and writing down the changes made to it."""

import datetime
import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from netsim.components.tables import Table, plain
from netsim.errors import InputError
from netsim.interfaces import Component

Given = str | os.PathLike[str] | Mapping[str, Any]
"""A scenario as a user gives it: the path of a TOML file, or a dict of the same shape."""


@attrs.frozen
class Document:
    """A scenario before it is checked."""

    tables: Table
    text: str
    path: Path | None

    @property
    def title(self) -> str:
        return self.path.name if self.path else "scenario"

    @property
    def folder(self) -> Path:
        return self.path.absolute().parent if self.path else Path.cwd()


def read_document(source: Given) -> Document:
    """Read a TOML file, or take a dict of the same shape."""
    if isinstance(source, Mapping):
        return Document(plain(source), "", None)
    path = Path(source).expanduser()
    try:
        text = path.read_text(encoding="utf-8-sig")
        return Document(plain(tomllib.loads(text)), text, path)
    except OSError as error:
        raise InputError(f"cannot read the scenario {path}: {error.strerror}") from None
    except RecursionError:
        raise InputError(f"{path.name} is nested too deeply") from None
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text, as TOML must be") from None
    except ValueError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}") from None


def with_overrides(text: str, overrides: Table) -> str:
    """A scenario's text, with a ``[[set]]`` table that does what these overrides did."""
    if not (text and overrides):
        return text
    lines = (f"{_toml(key)} = {_toml(value)}" for key, value in overrides.items())
    return "\n".join([text.rstrip(), "", "[[set]]", *lines, ""])


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        given = (f"{_toml(key)} = {_toml(each)}" for key, each in value.items() if each is not None)
        return f"{{{', '.join(given)}}}"
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1:
        return f"[{', '.join(map(_toml, plain(list(value))))}]"
    if isinstance(value, Component):
        return _toml(plain(value))
    if isinstance(value, int | float | datetime.date):
        return str(value).lower()
    name = getattr(value, "type_name", f"<{type(value).__name__}>")
    return json.dumps(value if isinstance(value, str) else str(name), ensure_ascii=False)

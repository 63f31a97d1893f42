"""Following a module's imports through its author's own code, and stopping at libraries."""

import ast
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from netsim.fingerprints.content import combined, file_digest


def is_library(path: Path) -> bool:
    """Whether a path is in the standard library or among the installed packages."""
    return any(path.is_relative_to(folder) for folder in _library_folders())


@cache
def _library_folders() -> list[str]:
    return [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]


def own_files(path: Path, module: str) -> set[Path]:
    """A module's file, and all that it imports from its package or from files not installed."""
    root = path.parents[module.count(".") + (path.stem == "__init__")]
    package = module.partition(".")[0]
    loose = [each for each in (root, *map(Path, sys.path)) if not is_library(each.absolute())]
    found, unread = {path}, [path]
    while unread:
        source = unread.pop()
        for level, name in _imports(source, file_digest(source)):
            top = name.partition(".")[0]
            # netsim's own part in a trial is hashed apart.
            outside = [] if top == "netsim" or top in sys.stdlib_module_names else loose
            folders = (
                [source.parents[level - 1]] if level else [root] if top == package else outside
            )
            file = next(_files_of(name, folders), None)
            if file and file not in found:
                found.add(file)
                unread.append(file)
    return found


def module_digest(path: Path, module: str) -> str:
    """Of ``own_files``, wherever they are."""
    return combined(sorted(map(file_digest, own_files(path, module))))


def _files_of(name: str, folders: list[Path]) -> Iterator[Path]:
    for stem in (folder.absolute().joinpath(*name.split(".")) for folder in folders):
        yield from (
            file for file in (stem.with_suffix(".py"), stem / "__init__.py") if file.is_file()
        )


@cache
def _imports(source: Path, version: str) -> list[tuple[int, str]]:
    """The relative level and the name of each module that a file may import."""
    try:
        nodes: list[Any] = ast.parse(source.read_bytes()).body
    except (SyntaxError, ValueError):
        return []  # Running it says what is wrong.
    found = []
    for node in nodes:  # Statements only, which is far quicker than ``ast.walk``.
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            nodes += getattr(node, block, [])
        if isinstance(node, ast.Import):
            found += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
            found += [(node.level, name) for name in filter(None, [node.module, *names])]
    return found

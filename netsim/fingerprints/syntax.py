"""The syntax that a class's behaviour rests on, followed through its author's own files.

Comments, docstrings, layout, libraries and the definitions that the class doesn't reach are left
out. What a file does as it loads always counts, since that may change anything.
"""

import ast
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import attrs

from netsim.files import combined, file_digest

PLUGIN_FILE = "netsim_plugin_file_"
"""How the name of a plugin file's module starts."""
OURS = ("netsim", "netsim_plugins")
_EVERYTHING = "*"
_HEIRS = re.compile("__subclasses__|__init_subclass__|metaclass=")
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_IMPORTS = ast.Import | ast.ImportFrom


def is_library(path: Path) -> bool:
    """Whether a path is in the standard library or among the installed packages."""
    return any(path.is_relative_to(folder) for folder in _library_folders())


@cache
def _library_folders() -> list[str]:
    return [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]


@attrs.frozen(eq=False)
class _Statement:
    """A statement at the top of a file, or one name of an import."""

    text: str
    binds: set[str]
    uses: set[tuple[str, str]]
    """Each name that it mentions, with the attribute that it takes of it, or else ``*``."""
    runs: set[str]
    """The names that it may change, or call, as the file is loaded."""
    imports: list[tuple[str, int, str, str]]
    """For each import in it: the name bound, the relative level, the module, and what of it."""
    is_data: bool
    acts: bool = False
    """Whether loading it may do more than define its names."""
    decorators: frozenset[str] = frozenset()
    bases: frozenset[str] = frozenset()
    is_component: bool = False


class Reach:
    """The ``texts`` of the statements that a name depends on, and the ``libraries`` they import."""

    def __init__(self, path: Path, module: str, name: str = _EVERYTHING) -> None:
        self._root = path.parents[module.count(".") + (path.stem == "__init__")]
        self._package = module.partition(".")[0]
        folders = (self._root, *map(Path, sys.path))
        self._loose = [each.absolute() for each in folders if not is_library(each.absolute())]
        self.texts: list[str] = []
        self.libraries: set[str] = set()
        self.names: dict[Path, set[tuple[str, str, bool]]] = {}
        self._follow(path, name, _EVERYTHING, in_trial=True)

    def defines(self, path: Path, name: str) -> bool:
        return any(name in each.binds for each in _statements(path, file_digest(path)))

    def _follow(self, path: Path, name: str, attribute: str, in_trial: bool) -> None:
        """What only runs as a file loads, rather than ``in_trial``, leads to no other component."""
        statements = _statements(path, file_digest(path))
        if path not in self.names:
            self.names[path] = set()
            for each in statements:
                own = any(self._is_own(path, name, statements) for name in each.decorators)
                if each.acts or (own and not each.is_component):
                    self._take(path, each, _EVERYTHING, in_trial=False)
        if (name, attribute, in_trial) in self.names[path]:
            return
        self.names[path].add((name, attribute, in_trial))
        everything = name in (_EVERYTHING, "globals", "eval", "exec")
        binding = [each for each in statements if name in each.binds]
        is_data = any(each.is_data for each in binding)
        has_heirs = any(_HEIRS.search(text) for text in (attribute, *(x.text for x in binding)))
        for each in statements:
            if each.is_component and not in_trial:
                continue
            is_heir = has_heirs and name in each.bases
            if everything or is_heir or name in each.binds:
                self._take(path, each, attribute if name in each.binds else _EVERYTHING, in_trial)
            elif is_data and _changes(each, name, statements):
                self._take(path, each, _EVERYTHING, in_trial)
            elif _EVERYTHING in each.binds:
                for _, level, module, _ in each.imports:
                    self._enter(path, level, module, name, attribute, in_trial)

    def _take(self, path: Path, statement: _Statement, attribute: str, in_trial: bool) -> None:
        for bound, level, module, member in statement.imports:
            wanted = sorted(taken for name, taken in statement.uses if name == bound)
            for each in wanted or [attribute]:
                name, inner = (member, each) if member else (each, _EVERYTHING)
                self._enter(path, level, module, name, inner, in_trial)
        if statement.text not in self.texts:
            self.texts.append(statement.text)
        for name, taken in sorted(statement.uses):
            registers = statement.is_component and name in statement.decorators
            self._follow(path, name, taken, in_trial and not registers)

    def _folders(self, source: Path, level: int, module: str) -> list[Path]:
        """Where an import may lead to the author's own code."""
        top = module.partition(".")[0]
        if level:
            return [source.parents[level - 1]]
        if top in OURS or top in sys.stdlib_module_names:
            return []
        return [self._root] if top == self._package else self._loose

    def _enter(
        self, source: Path, level: int, module: str, name: str, attribute: str, in_trial: bool
    ) -> None:
        folders = self._folders(source, level, module)
        if inner := _file(f"{module}.{name}".lstrip("."), folders):
            self._follow(inner, attribute, _EVERYTHING, in_trial)
        if file := _file(module, folders):
            # In ``import a.b``, what is taken of ``a`` says nothing of what is used of ``b``.
            wanted = _EVERYTHING if name in module.split(".") else name
            self._follow(file, wanted, attribute, in_trial)
        elif folders and not (inner or level):
            self.libraries.add(module.partition(".")[0])

    def _is_own(self, path: Path, name: str, statements: list[_Statement]) -> bool:
        """Whether a name is defined by the author, and so not by a library."""
        for each in (each for each in statements if name in each.binds):
            sources = [(level, module) for bound, level, module, _ in each.imports if bound == name]
            if not sources or any(_file(x[1], self._folders(path, *x)) for x in sources):
                return True
        return False


def _changes(statement: _Statement, name: str, statements: list[_Statement]) -> bool:
    """Whether loading a statement may change a value, as a decorator that fills a table does."""
    reached = list(statement.runs)
    for each in reached:
        for other in statements:
            if each in other.binds and not (other.is_data or other.is_component):
                reached += {used for used, _ in other.uses}.difference(reached)
    return name in reached


def _file(module: str, folders: list[Path]) -> Path | None:
    stems = (folder.joinpath(*module.split(".")) for folder in folders)
    files = (x for stem in stems for x in (stem.with_suffix(".py"), stem / "__init__.py"))
    return next(filter(Path.is_file, files), None)


def own_files(path: Path, module: str = "plugin") -> set[Path]:
    """A file, and all that it imports from its package or from files that are not installed."""
    reach, whole = Reach(path, module), (_EVERYTHING, _EVERYTHING, True)
    while unread := [file for file, names in reach.names.items() if whole not in names]:
        reach._follow(unread[0], *whole)
    return set(reach.names)


def files_digest(path: Path, module: str = "plugin") -> str:
    """Of the bytes of ``own_files``, wherever they are."""
    return combined(sorted(map(file_digest, own_files(path, module))))


@cache
def _statements(path: Path, version: str) -> list[_Statement]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return []  # Running it says what is wrong.
    for node in ast.walk(tree):
        _strip_prose(node)
    found = []
    for node in tree.body:
        if isinstance(node, _IMPORTS):
            found += [_Statement(repr(x), {x[0]}, set(), set(), [x], False) for x in _imports(node)]
        elif not (isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)):
            found.append(_statement(node))
    return found


def _strip_prose(node: ast.AST) -> None:
    """Take out docstrings, and the descriptions of parameters."""
    if isinstance(node, _DEFINITIONS | ast.Module):
        node.body = [
            each
            for each in node.body
            if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        ]
    elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("parameter", "netsim.parameter"):
        del node.args[1:2]


def _statement(node: ast.stmt) -> _Statement:
    inside = list(ast.walk(node))
    taken = {id(each.value): each.attr for each in inside if isinstance(each, ast.Attribute)}
    names = [each for each in inside if isinstance(each, ast.Name)]
    imports = [x for each in inside if isinstance(each, _IMPORTS) for x in _imports(each)]
    runs: list[ast.AST] = [node]
    acts = is_component = False
    if isinstance(node, _DEFINITIONS):
        binds, runs = {node.name}, [*node.decorator_list]
        stored = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        is_component = isinstance(node, ast.ClassDef) and "type_name" in stored
    else:
        binds = {each.id for each in names if not isinstance(each.ctx, ast.Load)}
        binds |= {each.name for each in inside if isinstance(each, _DEFINITIONS)}
        binds |= {bound for bound, *_ in imports}
        acts = not (isinstance(node, ast.Assign | ast.AnnAssign) and binds)
        if not acts:
            runs = [each.func for each in inside if isinstance(each, ast.Call)]
    called = {each.id for part in runs for each in ast.walk(part) if isinstance(each, ast.Name)}
    return _Statement(
        text=ast.unparse(node),
        binds=binds,
        uses={(x.id, taken.get(id(x), _EVERYTHING)) for x in names if isinstance(x.ctx, ast.Load)},
        runs=called,
        imports=imports,
        is_data=not isinstance(node, _DEFINITIONS),
        acts=acts,
        decorators=frozenset(called if isinstance(node, _DEFINITIONS) else ()),
        bases=frozenset(map(ast.unparse, getattr(node, "bases", ()))),
        is_component=is_component,
    )


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, int, str, str]]:
    for alias in node.names:
        if isinstance(node, ast.Import):
            yield alias.asname or alias.name.partition(".")[0], 0, alias.name, ""
        else:
            yield alias.asname or alias.name, node.level, node.module or "", alias.name

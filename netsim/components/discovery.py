"""Loading plugins, each on its own, so that a broken one harms only those who need it."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

import attrs
import pluggy

from netsim.files import file_digest
from netsim.fingerprints.syntax import PLUGIN_FILE, files_digest, own_files
from netsim.interfaces import INTERFACES, Component
from netsim.parameters import parameters_of

BUILT_IN = "netsim"

hookimpl = pluggy.HookimplMarker("netsim")


class _Hooks:
    @staticmethod
    @pluggy.HookspecMarker("netsim")
    def netsim_components() -> Iterable[type]:
        """Return the component classes that this plugin provides."""
        raise NotImplementedError


@attrs.frozen
class Plugin:
    """An installed package, or a file at ``path``. A broken one has a ``fault``."""

    name: str
    version: str
    components: tuple[type[Component], ...] = ()
    fault: str | None = None
    path: Path | None = None

    @property
    def title(self) -> str:
        return self.path.name if self.path else self.name


def installed_plugins(*, built_in: bool) -> list[Plugin]:
    """The built-ins, or else every other plugin in the entry point group ``netsim``."""
    return [_load_installed(*each) for each in _entry_points() if (each[0] == BUILT_IN) == built_in]


@cache
def _entry_points() -> list[tuple[str, str, EntryPoint]]:
    return sorted(
        (entry.dist.name, entry.dist.version, entry)
        for entry in entry_points(group="netsim")
        if entry.dist
    )


@cache
def _load_installed(package: str, version: str, entry: EntryPoint) -> Plugin:
    return _load(Plugin(package, version), entry.load)


def file_plugin(path: Path) -> Plugin:
    """Run a Python file as a plugin, unless it has run as it is. Its version is its SHA-256."""
    return _load_file(path, files_digest(path.absolute()))


@cache
def _load_file(path: Path, digest: str) -> Plugin:
    import cloudpickle

    module = ModuleType(PLUGIN_FILE + digest[:16])
    module.__file__ = str(path.absolute())
    sys.modules[module.__name__] = module
    cloudpickle.register_pickle_by_value(module)  # A worker cannot import it.

    def execute() -> ModuleType:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        return module

    with _neighbours(path.absolute()):
        return _load(Plugin(path.stem, file_digest(path), path=path), execute)


@contextmanager
def _neighbours(path: Path) -> Iterator[None]:
    """Let a file import those beside it. Forgotten afterwards, they are pickled by value too."""
    before, files = set(sys.modules), {str(file) for file in own_files(path)}
    sys.path.insert(0, str(path.parent))  # As Python does for a script.
    try:
        yield
    finally:
        sys.path.remove(str(path.parent))
        for name in sys.modules.keys() - before:
            file = getattr(sys.modules[name], "__file__", None)
            if file in files and Path(file).is_relative_to(path.parent):
                del sys.modules[name]


def _load(plugin: Plugin, load: Callable[[], object]) -> Plugin:
    manager = pluggy.PluginManager("netsim")
    manager.add_hookspecs(_Hooks)
    try:
        manager.register(load(), plugin.title)
        manager.check_pending()
        if not (answers := manager.hook.netsim_components()):
            raise TypeError("it has no netsim_components(), marked @netsim.hookimpl, that returns")
        components = tuple(each for answer in answers for each in answer)
        for each in components:
            check_class(each)
    except (Exception, SystemExit) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        return attrs.evolve(plugin, fault=f"the plugin {plugin.title} failed to load: {cause}")
    return attrs.evolve(plugin, components=tuple(dict.fromkeys(components)))


def check_class(component: object) -> None:
    """Raise ``TypeError`` unless this is a class that a scenario can name and fill in."""
    if not (isinstance(component, type) and issubclass(component, Component)):
        interfaces = ", ".join(each.__name__ for each in INTERFACES.values())
        raise TypeError(f"{component!r} is not a subclass of one of {interfaces}")
    name = component.__name__
    if not isinstance(getattr(component, "type_name", None), str):
        raise TypeError(f"{name} needs a class attribute, with no annotation: type_name = '...'")
    if not attrs.has(component):
        raise TypeError(f"{name} needs the decorator @attrs.frozen(kw_only=True)")
    if inspect.isabstract(component):
        missing = ", ".join(sorted(vars(component)["__abstractmethods__"]))
        raise TypeError(f"{name} lacks the method {missing}")
    parameters_of(component)

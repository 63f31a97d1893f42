"""Loading plugins, each on its own, so that a broken one harms only those who need it."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

import attrs
import pluggy

from netsim.interfaces import INTERFACES, Component
from netsim.parameters import parameters_of
from netsim.registry import hooks

BUILT_IN = "netsim"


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
    """Run a Python file as a plugin. Its version is the SHA-256 of the very bytes that ran."""
    return _load_file(path, path.read_bytes())


@cache
def _load_file(path: Path, source: bytes) -> Plugin:
    digest = hashlib.sha256(source).hexdigest()

    def execute() -> ModuleType:
        import cloudpickle

        module = ModuleType(f"netsim_plugin_file_{digest[:16]}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module
        exec(compile(source, path, "exec"), vars(module))
        cloudpickle.register_pickle_by_value(module)  # A worker cannot import it.
        return module

    return _load(Plugin(path.stem, digest, path=path), execute)


def _load(plugin: Plugin, load: Callable[[], object]) -> Plugin:
    manager = pluggy.PluginManager("netsim")
    manager.add_hookspecs(hooks)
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

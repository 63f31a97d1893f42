"""netsim's built-in components. They register as any plugin does, and use only public names."""

import pkgutil
from importlib import import_module

import netsim


@netsim.hookimpl
def netsim_components() -> list[type]:
    """Every component that a module of this package defines."""
    # A kernel is imported by the component that it serves, when that runs: numba is slow to load.
    modules = [
        import_module(module.name)
        for module in pkgutil.walk_packages(__path__, f"{__name__}.")
        if not module.name.endswith("kernel")
    ]
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__
        if hasattr(value, "type_name")
    ]

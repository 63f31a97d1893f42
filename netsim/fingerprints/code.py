"""What stands for a component's code in a trial's identity."""

from typing import Any

from netsim.files import combined
from netsim.fingerprints.loaded import Definitions, may_be_edited, reach_of
from netsim.fingerprints.syntax import OURS, PLUGIN_FILE


def is_built_in(component: type) -> bool:
    return component.__module__.partition(".")[0] in OURS


def code_of(component: Any, *, as_loaded: bool = True) -> str:
    """A built-in's numerics version, or else the hash of a class's code and all that it names.

    The file of an imported module may have changed since, so the code in memory counts too, unless
    ``as_loaded`` is false. A class from a notebook has only that.
    """
    if is_built_in(component):
        return f"numerics {component.numerics}"
    if (reach := reach_of(component)) is None:
        return combined(Definitions(component.__module__, with_data=True).contents(component))
    module, texts = component.__module__, reach.texts
    if as_loaded and may_be_edited(module) and not module.startswith(PLUGIN_FILE):
        texts = [*texts, *Definitions(module, with_data=False).contents(component)]
    return combined(texts)


def is_imported(component: type) -> bool:
    """Whether a worker imports this class for itself, rather than being sent its code."""
    own_module = not component.__module__.startswith(PLUGIN_FILE)
    return is_built_in(component) or (own_module and reach_of(component) is not None)

"""The one hook that a plugin implements."""

from collections.abc import Iterable

import pluggy

hookspec = pluggy.HookspecMarker("netsim")
hookimpl = pluggy.HookimplMarker("netsim")


@hookspec
def netsim_components() -> Iterable[type]:
    """Return the component classes that this plugin provides."""
    raise NotImplementedError

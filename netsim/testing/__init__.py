"""Holding a component to its contract, for plugin authors and the built-ins alike."""

from netsim.testing.contract import check_component

__all__ = ["check_component"]

"""Volatility spilling over a network of followers: an example plugin for netsim."""

import netsim
from netsim_example.arch import Arch
from netsim_example.price import Price
from netsim_example.spillover import Spillover


@netsim.hookimpl
def netsim_components() -> list[type]:
    return [Price, Arch, Spillover]

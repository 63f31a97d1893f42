"""PCMCI, PCMCI+ and VARLiNGAM as learners for netsim, through their makers' libraries."""

import netsim
from netsim_peers.links import Retained
from netsim_peers.pcmci import Pcmci, PcmciPlus
from netsim_peers.varlingam import Varlingam


@netsim.hookimpl
def netsim_components() -> list[type]:
    return [Pcmci, PcmciPlus, Varlingam, Retained]

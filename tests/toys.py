"""A plugin file of tiny components, which can be slow, fail or crash to order."""

import os
import signal
import time
import warnings
from pathlib import Path

import attrs
import networkx as nx
import numpy as np

import netsim


@attrs.frozen(kw_only=True)
class Ring(netsim.GraphModel):
    """Each node is joined to the next."""

    type_name = "ring"
    n: int = 6

    def generate(self, rng):
        return nx.cycle_graph(self.n)


@attrs.frozen(kw_only=True)
class Draw(netsim.Estimator):
    """Random scores. It records its first random number, and logs it in the file ``log``.

    It raises where that number is under ``fails``, unless the file ``mended`` exists, and kills
    its process where it is under ``crashes``.
    """

    type_name = "draw"
    seconds: float = 0.0
    log: str = ""
    fails: float = 0.0
    mended: str = ""
    crashes: float = 0.0
    says: str = ""
    offset: Path | None = None

    def estimate(self, observation, rng):
        number = rng.random()
        time.sleep(self.seconds)
        if self.log:
            with Path(self.log).open("a") as log:
                print(os.getpid(), number, file=log)
        if number < self.crashes:
            os.kill(os.getpid(), signal.SIGKILL)
        if number < self.fails and not Path(self.mended).is_file():
            raise ZeroDivisionError("unlucky")
        if self.says:
            warnings.warn(self.says, netsim.NetsimWarning, stacklevel=1)
        netsim.record("number", number + (float(self.offset.read_text()) if self.offset else 0))
        n = len(observation.labels)
        return netsim.EdgeScores(np.abs(rng.normal(size=(n, n))), labels=observation.labels)


@netsim.hookimpl
def netsim_components():
    return [Ring, Draw]

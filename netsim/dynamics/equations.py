"""What a dynamical system tells the stepping loop."""

import math
from collections.abc import Callable
from typing import Any

import attrs
from attrs.validators import ge, gt, optional
from numpy.random import Generator
from numpy.typing import ArrayLike

from netsim.dynamics.coupling import Coupling
from netsim.dynamics.innovations import Innovations
from netsim.values.arrays import Floats

Rule = Callable[[float, Floats, Coupling, Floats, Floats, Floats], None]
"""A plain function of ``(t, state, coupling, constants, scratch, out)``, which netsim compiles."""
Kicks = Callable[[Generator, float], Callable[[int], Floats]]

# At this share of the fastest time scale, Heun's method has that mode's variance right to 1%.
_FINEST = 0.2


def gaussian(rng: Generator, dt: float) -> Callable[[int], Floats]:
    return Innovations("gaussian", None, rng)


@attrs.frozen(kw_only=True, eq=False)
class Equations:
    """What a ``Flow`` and a ``Chain`` share."""

    coupling: Any
    """The dense or sparse matrix that the rules receive as a ``Coupling``."""
    start: ArrayLike | Callable[[Generator], ArrayLike]
    """The first state, ``variables × nodes``, or a function that draws one for each recording."""
    constants: Any = ()
    """Rows, each a number or one for each node; or a function that draws them for a recording."""
    scratch: int = 0
    """How many rows of working space the rules need. They start at 0, and last between calls."""
    output: Rule | None = None
    """Writes what is recorded into ``out[0]``. Without it, the first variable is recorded."""
    kicks: Kicks = gaussian
    """Given a generator and the integration step, a source of noise such as ``Innovations``."""
    step: float = attrs.field(default=1.0, validator=gt(0))
    """The time between two samples."""
    substeps: int | None = attrs.field(default=None, validator=optional(ge(1)))
    """The integration steps in each ``step``. Without it, they follow from ``fastest``."""
    fastest: float = 0.0
    """About the fastest rate of change. An integration step is at most a fifth of its inverse."""
    settling: float = 20.0
    """The time that the system takes to forget its start, which is run and discarded."""
    if_unbounded: str = "weaken the coupling"
    """The cause of a run that blows up, and the parameter to change."""
    if_still: str = "nothing drives it; add noise"
    """The cause of a series that stops changing, and the parameter to change."""

    @property
    def enough_substeps(self) -> int:
        return max(1, math.ceil(round(self.step * self.fastest / _FINEST, 6)))

    @property
    def steps_per_sample(self) -> int:
        return self.substeps or self.enough_substeps

    @property
    def dt(self) -> float:
        """The integration step."""
        return self.step / self.steps_per_sample


@attrs.frozen(kw_only=True, eq=False)
class Flow(Equations):
    """A system in continuous time: ``dx = drift dt + noise dξ``, integrated by Heun's method.

    >>> def decay(t, state, coupling, constants, scratch, out):
    ...     out[:] = -state
    >>> netsim.Flow(drift=decay, coupling=np.eye(2), start=np.zeros(2), step=0.5).enough_substeps
    3
    """

    drift: Rule
    """Writes the rate of change of every variable into ``out``."""
    noise: ArrayLike = 1.0
    """The size of the noise: a number, or an array that broadcasts to ``variables × nodes``."""
    diffusion: Rule | None = None
    """Writes the size of the noise into ``out``, where that depends on the state."""
    floor: float = -math.inf
    """The least value of any variable."""
    fastest: float = 1.0


@attrs.frozen(kw_only=True, eq=False)
class Chain(Equations):
    """A system that moves in jumps: each step, ``update`` replaces the state by the next.

    >>> def walk(t, state, coupling, constants, scratch, kicks):
    ...     state += kicks
    >>> netsim.Chain(update=walk, coupling=np.eye(2), start=np.zeros(2)).enough_substeps
    1
    """

    update: Rule
    """Changes ``state`` in place. Its last argument holds fresh noise, of the state's shape."""

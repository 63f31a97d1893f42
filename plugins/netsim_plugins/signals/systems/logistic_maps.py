"""Chaotic maps, which make their own noise."""

import attrs
from attrs.validators import ge, le
from numpy.random import Generator

from netsim import Chain, Coupling, DynamicalSystem, Floats, Operator, parameter
from netsim_plugins.signals.systems import shared


def update(
    t: float, x: Floats, coupling: Coupling, constants: Floats, scratch: Floats, noise: Floats
) -> None:
    rate, total, size, drive = constants[0], constants[1], constants[2, 0], scratch[0]
    coupling.apply(x[0], drive)
    for k in range(len(drive)):
        mixed = x[0, k] * (1 - total[k]) + drive[k] + size * noise[0, k]
        mixed = min(max(mixed, 0.01), 0.99)
        x[0, k] = rate[k] * mixed * (1 - mixed)


@attrs.frozen(kw_only=True)
class LogisticMaps(DynamicalSystem):
    """Chaotic maps that pull on one another: ``x_k ← r_k u_k (1 − u_k)``.

    ``u_k = x_k + Σ_l W_kl (x_l − x_k) + ξ``, kept between 0.01 and 0.99. Each ``r_k`` is drawn from
    ``least_rate`` to 4. A lone map is chaotic for most ``r`` above 3.57, and periodic below.
    """

    type_name = "logistic_maps"

    coupling: float = shared.coupling_parameter(0.2)
    noise: float = shared.noise_parameter(0.01)
    least_rate: float = parameter(3.7, "The least r.", ge(1), le(4))

    def equations(self, operator: Operator, rng: Generator) -> Chain:
        matrix = shared.scaled(operator, self.coupling)
        return Chain(
            update=update,
            coupling=matrix,
            start=lambda rng: rng.uniform(0.1, 0.9, operator.n),
            constants=[rng.uniform(self.least_rate, 4, operator.n), matrix.sum(axis=1), self.noise],
            scratch=1,
            settling=100,
            if_still="it has settled at a fixed point; raise signal.least_rate or signal.noise",
        )

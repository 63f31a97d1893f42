"""The first-order vector autoregression."""

import math
from functools import partial
from typing import Literal

import attrs
from attrs.validators import ge, gt, le
from numpy.random import Generator

from netsim import (
    Graph,
    Innovations,
    InputError,
    Operator,
    Signal,
    SignalProcess,
    parameter,
    record,
    whole_or_inf,
)
from netsim_plugins.signals.autoregression.decay import decay_of
from netsim_plugins.signals.autoregression.signal import Autoregression

# A computed spectral radius of exactly 1 may come out this much lower.
_MARGIN = 1e-9


@attrs.frozen(kw_only=True)
class Var(SignalProcess):
    """Drive every node with white noise: ``y_t = A y_{t-1} + x_t``, in steady state.

    The innovations ``x`` are independent, with zero mean and unit variance. With ``common_noise``,
    one more innovation of that variance ``β`` is added to all the nodes, so that ``x`` has the
    covariance ``I + β 1 1ᵀ``. The spectral radius of ``A`` must be below 1.

    ``sampler = "moments"`` draws the sample covariances up to ``max_lag`` with no path, at a cost
    that does not grow with ``samples``. It needs Gaussian innovations. Where the samples are too
    few for its approximation it simulates the path; the variable ``moments_drawn`` is then 0.
    """

    type_name = "var"

    samples: float = parameter(
        100_000,
        "Time steps in each recording; inf gives the true covariances.",
        ge(2),
        whole_or_inf,
    )
    recordings: int = parameter(1, "Number of recordings, each from a fresh start.", ge(1))
    sampler: Literal["path", "moments"] = parameter(
        "path", "Simulate every step, or draw only the sample covariances."
    )
    distribution: Literal["gaussian", "uniform", "laplace", "student_t"] = parameter(
        "gaussian", "Distribution of the innovations."
    )
    degrees_of_freedom: float = parameter(
        5.0, "Of student_t, whose tails are heavier with fewer.", gt(2), le(1000)
    )
    common_noise: float = parameter(
        0.0, "Variance of an innovation that all the nodes share.", ge(0), le(10_000)
    )
    max_lag: int = parameter(
        8, "The largest lag that moments draws. The path has every lag.", ge(1), le(500)
    )

    def __attrs_post_init__(self) -> None:
        if self.sampler == "path" or self.samples == math.inf:
            return
        if self.recordings > 1:
            raise InputError(
                f'sampler = "moments" draws one long recording, got recordings = {self.recordings};'
                ' set sampler = "path"'
            )
        if self.distribution != "gaussian":
            raise InputError(
                f'sampler = "moments" needs Gaussian innovations, got {self.distribution}; '
                'set sampler = "path"'
            )

    def simulate(self, operator: Operator, graph: Graph, rng: Generator) -> Signal:
        if not operator.spectral_radius < 1 - _MARGIN:
            record("spectral_radius", operator.spectral_radius)
            raise InputError(
                "the operator is unstable: var needs its spectral radius to be below 1, "
                f"by more than {_MARGIN:g}"
            )
        # What is cut off stays under a hundredth of the sampling error, 1 / √T.
        tolerance = min(max(0.01 / math.sqrt(self.samples * self.recordings), 1e-9), 1e-4)
        tolerance /= 1 + self.common_noise
        return Autoregression(
            operator=operator,
            decay=decay_of(operator, tolerance),
            innovations=partial(Innovations, self.distribution, self.degrees_of_freedom),
            common=self.common_noise,
            moments=self.sampler == "moments",
            max_lag=self.max_lag,
            seed=int(rng.integers(2**63)),
            labels=graph.labels,
            rows=self.samples,
            recordings=self.recordings,
        )

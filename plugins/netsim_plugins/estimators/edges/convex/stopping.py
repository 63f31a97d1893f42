"""When a solver stops, and what it then reports."""

import warnings
from typing import Any

from attrs.validators import ge, gt, lt

from netsim import NetsimWarning, parameter, record


def tolerance_parameter(default: float, of: str) -> Any:
    return parameter(default, f"Stop when {of} is below this.", gt(0), lt(1))


def max_iterations_parameter(default: int) -> Any:
    return parameter(default, "Steps after which to stop, with a warning.", ge(1))


def report(name: str, iterations: int, converged: bool) -> None:
    """Record ``iterations``, and warn if they were not enough."""
    record("iterations", iterations)
    if not converged:
        message = f"{name} did not converge in {iterations:,} iterations; raise max_iterations"
        warnings.warn(message, NetsimWarning, stacklevel=3)

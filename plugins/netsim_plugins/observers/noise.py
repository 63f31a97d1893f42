"""The measurement noise that every observer offers."""

from typing import Any

from attrs.validators import ge

from netsim import parameter


def noise_parameter() -> Any:
    return parameter(0.0, "Standard deviation of white Gaussian measurement noise.", ge(0))

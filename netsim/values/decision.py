"""A clusterer's answer."""

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.values.arrays import Floats


@attrs.frozen(eq=False)
class Decision:
    """Which scores were selected, with their q-values if there are any. Both are flat lists."""

    selected: NDArray[np.bool_] = attrs.field(converter=np.asarray)
    q_values: Floats | None = None

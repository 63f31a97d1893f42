"""All that an estimator may see."""

from functools import cached_property

import numpy as np

from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.values.arrays import Floats, Labels
from netsim.values.needs import Needs
from netsim.values.signal import NO_INPUTS, InputMoments, Probe


class Observation:
    """The signal at the probed nodes. Each statistic is computed once, and is read-only."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._covariances: list[Floats] = []
        self.labels: Labels = probe.signal.labels[probe.nodes]

    @property
    def samples(self) -> float:
        """The number of time steps; ``inf`` if the covariances are the true ones."""
        return self._probe.signal.samples

    @property
    def input_labels(self) -> Labels | None:
        """The labels of the signal's inputs, if they are known."""
        return self._probe.signal.input_labels

    @property
    def has_gaps(self) -> bool:
        """Whether values are missing. Each covariance then rests on the rows that its pair has."""
        return self._probe.signal.has_gaps(self._probe.nodes)

    def covariance(self, lag: int = 0) -> Floats:
        """``E[y_t y_{t−lag}ᵀ]``, about the mean: entry ``[k, l]`` has ``l`` earlier."""
        if lag < 0:
            return self.covariance(-lag).T
        if lag >= len(self._covariances):
            self.require_memory(Needs(lag=lag))
            self._covariances = self._probe.signal.covariances(self._probe, lag)
            for each in self._covariances:
                each.flags.writeable = False
        return self._covariances[lag]

    def series(self) -> Floats:
        """The values, ``time × nodes``. A measurement that is missing is NaN."""
        return self._series

    def variances(self) -> Floats:
        """Each node's variance, over the same rows as ``cross_covariance``. Needs known inputs."""
        return self._input_moments.variances

    def cross_covariance(self) -> Floats:
        """``E[y zᵀ]`` between the nodes and the known inputs."""
        return self._input_moments.cross

    def input_covariance(self) -> Floats:
        """``E[z zᵀ]`` of the known inputs."""
        return self._input_moments.inputs

    def lacks(self, needs: Needs) -> str | None:
        """Why an estimator with these needs cannot run here, if it cannot."""
        if needs.inputs and self.input_labels is None:
            return f"it needs known inputs, and {NO_INPUTS}"
        if needs.series and (why := self._probe.signal.why_no_series):
            return f"it needs the series itself, and {why}"
        if needs.lag and (why := self._probe.signal.why_no_lag(needs.lag)):
            return f"it needs the covariance at lag {needs.lag}, and {why}"
        nodes = len(self.labels)
        if self.samples < (fewest := needs.fewest_samples(nodes)):
            return (
                f"it needs at least {fewest:,} samples for {nodes:,} probed nodes, "
                f"and there are {self.samples:,.0f}"
            )
        return None

    def require_memory(self, needs: Needs) -> float:
        """About how many bytes these needs take; ``InputError`` if the machine has fewer."""
        nodes = len(self.labels)
        size, what = 0.0, f"{nodes:,} probed nodes"
        if needs.lag is not None:
            size += 8 * nodes**2 * (needs.lag + 5)  # The covariances, and room to work on them.
        if needs.series and not self._probe.signal.why_no_series:
            size += 16 * nodes * self.samples
            what = f"a series of {self.samples:,.0f} samples at {what}"
        require_memory(size, what)
        return size

    @cached_property
    def _series(self) -> Floats:
        if why := self._probe.signal.why_no_series:
            raise InputError(f"there is no series: {why}")
        self.require_memory(Needs(lag=None, series=True))
        series = self._probe.series()
        series.flags.writeable = False
        return series

    @cached_property
    def _input_moments(self) -> InputMoments:
        if self.input_labels is None:
            raise InputError(NO_INPUTS)
        moments = InputMoments(*map(np.array, self._probe.signal.input_moments(self._probe)))
        for each in moments:
            each.flags.writeable = False
        return moments

    def __repr__(self) -> str:
        return f"<Observation: {len(self.labels)} nodes, {self.samples:,.0f} samples>"

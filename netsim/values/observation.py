"""All that an estimator may see, and what it asks to see."""

from collections.abc import Callable, Iterable
from functools import cached_property

import attrs
import numpy as np
from numpy.typing import ArrayLike

from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.values.array_signal import ArraySignal
from netsim.values.arrays import Floats, Labels
from netsim.values.signal import NO_INPUTS, InputMoments, Probe

_ROWS_BETWEEN_RECORDINGS = 30
_FEW_NODES = 250


@attrs.frozen(kw_only=True)
class Needs:
    """What an estimator reads, declared so that one simulation serves all the learners of a trial.

    >>> netsim.Needs(lag=1, samples_per_node=2).fewest_samples(10)
    22
    """

    lag: int | None = 0
    """The largest lag of ``covariance`` that is read; ``None`` if none is."""
    series: bool = False
    """Whether ``series`` or ``recordings`` is read."""
    series_if_wide: bool = False
    """Whether the series is read in place of the covariances where ``Observation.is_wide``."""
    inputs: bool = False
    """Whether the signal's inputs must be known."""
    samples: int = 2
    """The fewest samples, before those for each node."""
    samples_per_node: int = 0
    """The samples that each probed node adds to the fewest."""

    def fewest_samples(self, nodes: int) -> int:
        """The fewest samples that will do for this many probed nodes."""
        return max(self.samples + self.samples_per_node * nodes, (self.lag or 0) + 1)

    def of(self, observation: "Observation") -> "Needs":
        """What is read of this observation."""
        wide = self.series_if_wide and observation.is_wide
        return attrs.evolve(self, lag=None, series=True) if wide else self


class Observation:
    """The signal at the probed nodes, which ``labels`` names.

    ``Signal.probe`` makes one. Each statistic is computed once, and is read-only.

    >>> values = np.random.default_rng(0).normal(size=(100, 3))
    >>> seen = netsim.ArraySignal(values, labels=["a", "b", "c"]).probe([2, 0])
    >>> seen.labels.tolist(), seen.covariance(1).shape
    (['c', 'a'], (2, 2))
    >>> seen.transformed(lambda recording: recording[::4])
    <Observation: 2 nodes, 25 samples>
    """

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
        """Whether ``series`` holds NaN, for a missing value or between two recordings."""
        signal = self._probe.signal
        return len(signal.lengths or ()) > 1 or signal.has_gaps(self._probe.nodes)

    @property
    def is_wide(self) -> bool:
        """Whether a whole series of many nodes is at hand, and is smaller than its covariance."""
        many = len(self.labels) > _FEW_NODES and len(self.labels) > self.samples
        return many and not (self._probe.signal.why_no_series or self.has_gaps)

    @property
    def prepared(self) -> bool:
        """Whether it is settled what to take out of the series, so that no estimator should."""
        return self._probe.signal.prepared

    @property
    def is_held(self) -> bool:
        """Whether the series is in memory, so that an estimator may read it undeclared."""
        return isinstance(self._probe.signal, ArraySignal)

    @property
    def offsets(self) -> Floats | None:
        """The means that were taken out of the recordings, ``recordings × nodes``, if any were."""
        offsets = self._probe.signal.offsets
        return None if offsets is None else offsets[:, self._probe.nodes]

    def covariance(self, lag: int = 0) -> Floats:
        """``E[y_t y_{t−lag}ᵀ]``, about the mean: entry ``[k, l]`` has ``l`` earlier."""
        if lag < 0:
            return self.covariance(-lag).T
        if lag >= len(self._covariances):
            self.require_memory(Needs(lag=lag))
            self._covariances = self._probe.covariances(lag)
            for each in self._covariances:
                each.flags.writeable = False
        return self._covariances[lag]

    def recordings(self) -> list[Floats]:
        """The values of each recording, ``time × nodes``. A measurement that is missing is NaN."""
        return np.split(self._stacked, np.cumsum(self._probe.signal.lengths or [0])[:-1])

    def series(self) -> Floats:
        """The recordings as one array, with 30 rows of NaN between each and the next."""
        return self._series

    def inputs(self) -> Floats:
        """The known inputs, ``time × inputs``, of the recordings one after another."""
        if self.input_labels is None:
            raise InputError(NO_INPUTS)
        return np.concatenate(list(self._probe.signal.input_blocks()))

    def transformed(
        self, function: Callable[[Floats], ArrayLike], *, prepared: bool | None = None
    ) -> "Observation":
        """An observation of the same nodes, with ``function`` applied to each recording.

        It takes and gives ``time × nodes``, and may change the number of rows. Known inputs are
        kept if it doesn't. ``prepared`` sets that property of the result.
        """
        n = len(self.labels)
        before = self.recordings()
        after = [np.asarray(function(each.copy()), float) for each in before]
        for each in after:
            if each.shape[1:] != (n,) or not len(each):
                raise InputError(
                    f"a transformed recording must be time × {n} nodes, got {each.shape}"
                )
            if np.isinf(each).any():
                raise InputError("a transformed recording has an infinite value")
        lengths = [len(each) for each in after]
        inputs = None
        if self.input_labels is not None and lengths == [len(each) for each in before]:
            inputs = self.inputs()
        signal = ArraySignal(
            np.concatenate(after) if len(after) > 1 else after[0],
            labels=self.labels,
            inputs=inputs,
            input_labels=self.input_labels,
            lengths=lengths,
            prepared=self.prepared if prepared is None else prepared,
        )
        signal.origin = self._probe.signal, self._probe.nodes
        return signal.probe(np.arange(n))

    def variances(self) -> Floats:
        """Each node's variance, over the same rows as ``cross_covariance``. Needs known inputs."""
        return self._input_moments.variances

    def cross_covariance(self) -> Floats:
        """``E[y zᵀ]`` between the nodes and the known inputs."""
        return self._input_moments.cross

    def input_covariance(self) -> Floats:
        """``E[z zᵀ]`` of the known inputs."""
        return self._input_moments.inputs

    def read(self, needs: Iterable[Needs]) -> None:
        """Compute what all these needs ask for, in one simulation."""
        signal, wanted = self._probe.signal, [each.of(self) for each in needs]
        if any(each.series for each in wanted) and not signal.why_no_series:
            self.recordings()
        lags = [each.lag for each in wanted if each.lag is not None]
        if lags := [lag for lag in lags if not signal.why_no_lag(lag)]:
            self.covariance(max(lags))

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
        nodes, needs = len(self.labels), needs.of(self)
        size, what = 0.0, f"{nodes:,} probed nodes"
        if needs.lag is not None:
            size += 8 * nodes**2 * (needs.lag + 5)  # The covariances, and room to work on them.
        if needs.series and not self._probe.signal.why_no_series:
            size += 16 * nodes * self.samples
            what = f"a series of {self.samples:,.0f} samples at {what}"
        require_memory(size, what)
        return size

    @cached_property
    def _stacked(self) -> Floats:
        if why := self._probe.signal.why_no_series:
            raise InputError(f"there is no series: {why}")
        signal, nodes = self._probe.signal, self._probe.nodes
        if type(signal) is ArraySignal and not self._probe.noise and signal._is_all(nodes):
            series = signal._values  # It is read-only, so it needs no copy.
        else:
            self.require_memory(Needs(lag=None, series=True))
            series = self._probe.series()
        series.flags.writeable = False
        return series

    @cached_property
    def _series(self) -> Floats:
        first, *others = self.recordings()
        if not others:
            return self._stacked
        seam = np.full((_ROWS_BETWEEN_RECORDINGS, len(self.labels)), np.nan)
        series = np.concatenate([first, *(part for each in others for part in (seam, each))])
        series.flags.writeable = False
        return series

    @cached_property
    def _input_moments(self) -> InputMoments:
        if self.input_labels is None:
            raise InputError(NO_INPUTS)
        moments = InputMoments(*map(np.array, self._probe.input_moments()))
        for each in moments:
            each.flags.writeable = False
        return moments

    def __repr__(self) -> str:
        return f"<Observation: {len(self.labels)} nodes, {self.samples:,.0f} samples>"

"""What an estimator asks of an observation."""

import attrs


@attrs.frozen(kw_only=True)
class Needs:
    """Declared beforehand, so that one simulation serves all the learners of a trial."""

    lag: int | None = 0
    """The largest lag of ``covariance`` that is read; ``None`` if none is."""
    series: bool = False
    """Whether ``series`` is read."""
    inputs: bool = False
    """Whether the signal's inputs must be known."""
    samples: int = 2
    """The fewest samples, before those for each node."""
    samples_per_node: int = 0
    """The samples that each probed node adds to the fewest."""

    def fewest_samples(self, nodes: int) -> int:
        return max(self.samples + self.samples_per_node * nodes, (self.lag or 0) + 1)

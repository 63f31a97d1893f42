"""The kinds of answer. Each says how it becomes a dataset, a ranked table and a plot."""

from netsim.scores import edges, nodes, partition  # noqa: F401  (defining a kind makes it known)

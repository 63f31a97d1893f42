"""The built-ins that the framework falls back on, by name. It never imports them.

Each kind of scores names its own clusterer and metric.
"""

OBSERVER = "all"

# For measured series.
EDGE_ESTIMATOR = "auto"
CENTRALITY_ESTIMATOR = "pca"
CENTRALITY_ESTIMATOR_WITH_INPUTS = "adaptive_boosted"

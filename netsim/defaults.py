"""The built-ins that the framework falls back on, by name. It never imports them."""

OBSERVER = "all"

# By the kind of scores, for an estimator that names none of its own.
CLUSTERER = {"edges": "modified_kmeans", "nodes": "top"}
METRIC = {"edges": "edge_recovery", "nodes": "centrality_error"}

# For measured series.
EDGE_ESTIMATOR = "granger_test"
CENTRALITY_ESTIMATOR = "pca"
CENTRALITY_ESTIMATOR_WITH_INPUTS = "adaptive_boosted"

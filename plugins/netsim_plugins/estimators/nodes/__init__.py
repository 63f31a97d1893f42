"""Estimators of centrality, which score nodes."""

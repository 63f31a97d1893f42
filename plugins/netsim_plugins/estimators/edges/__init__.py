"""Estimators of edges, which score pairs."""

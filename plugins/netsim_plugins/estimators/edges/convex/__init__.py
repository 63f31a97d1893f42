"""Estimators of edges that solve a convex problem on the covariance at lag zero."""

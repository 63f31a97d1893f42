"""Estimators of communities."""

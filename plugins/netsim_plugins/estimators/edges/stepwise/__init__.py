"""Stepwise regression of each series on the past of the others."""

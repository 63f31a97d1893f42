"""Guessing the options of a graph that is given as a table."""

"""Edges and centrality from measured series, with their tables, files and plots."""

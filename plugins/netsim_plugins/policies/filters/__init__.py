"""Functions of an adjacency matrix, and how they are applied."""

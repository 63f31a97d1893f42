"""The parts of the ``graph_filter`` signal."""

"""Signal processes."""

"""Finding component classes, and making components of names and tables."""

"""Hashes that change when a file, a value or a component's code does."""

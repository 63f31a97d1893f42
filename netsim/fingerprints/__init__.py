"""Hashes that change when a component's code or a value does, and only then."""

"""Dynamical systems. Each file holds one: its rules, which netsim compiles, and its parameters."""

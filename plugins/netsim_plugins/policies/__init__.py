"""Combination policies."""

"""Guessing the options of a table of series that the user left out."""

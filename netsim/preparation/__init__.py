"""Taking out of series what is not interaction: trends, level shifts, cycles and wandering.

Within this package an array is ``series × time``, so that each series is contiguous.
"""

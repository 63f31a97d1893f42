"""CPU seconds of ``prepare`` on white noise, and with two cycles, a trend and a shift over it."""

import time
import warnings

import numpy as np

import netsim


def seconds(values):
    seen = netsim.ArraySignal(values).probe(np.arange(values.shape[1]))
    seen.recordings()
    start = time.process_time()
    netsim.prepare(seen)
    return time.process_time() - start


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for n, rows, repeats in (10, 1000, 9), (2000, 300, 1), (60, 60_000, 1), (500, 100_000, 1):
        values, times = np.random.default_rng(0).normal(size=(rows, n)), np.arange(rows)[:, None]
        plain = np.median([seconds(values) for _ in range(repeats)])
        values += np.sin(times / 3.82) + 2 * (times % 7 > 4) + 3 * times / rows + (times > rows / 3)
        print(n, rows, f"{plain:.3f} {np.median([seconds(values) for _ in range(repeats)]):.3f}")

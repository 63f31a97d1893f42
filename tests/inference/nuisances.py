"""How often ``infer_edges`` invents an edge, and finds a chain, under things that are not edges.

    python -m tests.inference.nuisances [--estimator NAME] [--files 20] [NUISANCE ...]

Each nuisance is laid over independent series, and over the chain 0 → 1 → 2 beside other series.
Sizes, strengths and memory differ from file to file. A file's seed is its number.
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from scipy import signal

from netsim import InputError, infer_edges

SERIES = (3, 4, 10, 25, 70)
ROWS = (400, 750, 1500)


def autoregression(shocks, memory, chain):
    """With ``chain``, series 1 follows series 0 and series 2 follows series 1, a row later."""
    series = signal.lfilter([1], [1, -memory], shocks, axis=0)
    for k in (1, 2) if chain else ():
        drive = 0.6 * np.sqrt(1 - min(memory, 0.99) ** 2) * np.roll(series[:, k - 1], 1)
        series[:, k] += signal.lfilter([1], [1, -memory], drive)
    return series


def noise(rng, rows, n, chain, memory=None):
    memory = rng.choice([0, 0.3, 0.6]) if memory is None else memory
    series = autoregression(rng.normal(size=(rows + 500, n)), memory, chain)[500:]
    return series / series.std(axis=0)


def sizes(rng, n):
    """In standard deviations of the noise: from barely there to overwhelming."""
    return np.exp(rng.uniform(np.log(0.3), np.log(10))) * rng.uniform(0.5, 1.5, n)


def overlaid(shape, dates=None):
    """A nuisance that adds ``shape(rng, times, n)``, where times run from 0 to 1, or are dates."""

    def nuisance(rng, rows, n, chain):
        index = None if dates is None else dates(rng, rows)
        times = np.linspace(0, 1, rows)[:, None] if index is None else index
        values = noise(rng, rows, n, chain) + sizes(rng, n) * shape(rng, times, n)
        return pd.DataFrame(values, index)

    return nuisance


def undated(nuisance):
    return lambda *arguments: nuisance(*arguments).to_numpy()


def days(rng, rows):
    return pd.date_range("2019-03-04", periods=rows)


def hours(rng, rows):
    return pd.date_range("2019-03-04", periods=rows, freq="h")


def working_days(rng, rows):
    """With about one holiday in thirty."""
    every = pd.bdate_range("2019-03-04", periods=rows + rows // 30)
    return every[np.sort(rng.permutation(len(every))[:rows])]


def wave(rng, turns, n):
    return np.sin(2 * np.pi * np.reshape(turns, (-1, 1)) + rng.uniform(0, 1.5, n))


def yearly(rng, dates, n):
    return wave(rng, dates.day_of_year / 365.25, n)


def daily(rng, dates, n):
    return np.maximum(wave(rng, dates.hour / 24, n), 0) * 2


def weekends(rng, dates, n):
    return 2.0 * (dates.day_of_week >= 5)[:, None]


def mondays(rng, dates, n):
    return 2.0 * (dates.day_of_week == 0)[:, None]


def line(rng, times, n):
    return wave(rng, times * len(times) / rng.uniform(3, 80), n)


def own_lines(rng, times, n):
    return np.sin(2 * np.pi * (times * len(times) / rng.uniform(10, 50, n) + rng.random(n)))


def growing(rng, times, n):
    return (0.5 + times) * wave(rng, times * (len(times) - 1) / 12, n)


def straight(rng, times, n):
    return 3 * times * rng.choice([-1, 1], n)


def curved(rng, times, n):
    curves = [np.exp(3 * times) / 6, 3 * np.sqrt(times), 12 * (times - 0.4) ** 2]
    curves += [3 / (1 + np.exp(12 * (0.5 - times))), np.sin(7 * times)]
    return np.hstack(curves)[:, rng.integers(len(curves), size=n)]


def shift(rng, times, n):
    return 2.0 * (times > rng.uniform(0.1, 0.9))


def shifts(rng, times, n):
    return sum(shift(rng, times, n) * rng.choice([-1, 1], n) for _ in range(3))


def own_shifts(rng, times, n):
    return 2.0 * (times > rng.uniform(0.1, 0.9, n))


def everything(rng, dates, n):
    times = np.linspace(0, 1, len(dates))[:, None]
    calendar = yearly(rng, dates, n) + weekends(rng, dates, n)
    values = calendar + straight(rng, times, n) + shift(rng, times, n)
    return np.where(rng.random(values.shape) < 0.02, np.nan, values)


def band_passed(rng, rows, n, chain):
    band = [(0.04, 0.3), (0.1, 0.4), (0.02, 0.2), (0.2, 0.6)][rng.integers(4)]
    sections = signal.butter(rng.choice([2, 4]), band, "bandpass", output="sos")
    return signal.sosfiltfilt(sections, noise(rng, rows + 200, n, chain), axis=0)[100:-100]


def smoothed(rng, rows, n, chain):
    width = rng.choice([3, 5, 10])
    return signal.lfilter(np.ones(width), 1, noise(rng, rows + width, n, chain), axis=0)[width:]


def outliers(rng, rows, n, chain):
    wild = (rng.random((rows, n)) < 0.01) * rng.normal(0, 15, (rows, n))
    return noise(rng, rows, n, chain) + wild


def counts(rng, rows, n, chain, rate=None):
    """Rare events. In the chain, six in ten of them set off one in the next series."""
    events = rng.poisson(rng.choice([0.02, 0.05, 0.2]) if rate is None else rate, (rows, n))
    for k in (1, 2) if chain else ():
        events[1:, k] += rng.binomial(events[:-1, k - 1], 0.6)
    return events


def seasonal_counts(rng, rows, n, chain):
    rate = rng.choice([0.1, 1, 10]) * np.exp(wave(rng, np.arange(rows) / 24, n))
    return counts(rng, rows, n, chain, rate)


def some_walks(rng, rows, n, chain):
    series = noise(rng, rows, n, chain)
    return np.where(rng.random(n) < 0.6, series.cumsum(axis=0), series)


def recordings(shape):
    """Twenty short ones, each with a level of its own, under the same course."""

    def nuisance(rng, rows, n, chain):
        length = rows // 20
        course = sizes(rng, n) * shape(rng, np.linspace(0, 1, length)[:, None], n)
        each = [noise(rng, length, n, chain) + course + rng.normal(0, 3) for _ in range(20)]
        frame = pd.DataFrame(np.vstack(each)).add_prefix("x")
        return frame.assign(subject=np.repeat(np.arange(20), length))

    return nuisance


NUISANCES = {
    "white": lambda rng, rows, n, chain: noise(rng, rows, n, chain, 0),
    "short": lambda rng, rows, n, chain: noise(rng, 60, n, chain, 0),
    "ar-0.9": lambda rng, rows, n, chain: noise(rng, rows, n, chain, 0.9),
    "ar-0.99": lambda rng, rows, n, chain: noise(rng, rows, n, chain, 0.99),
    "walks": some_walks,
    "yearly": overlaid(yearly, days),
    "daily": overlaid(daily, hours),
    "weekends": overlaid(weekends, days),
    "working-days": overlaid(mondays, working_days),
    "undated-yearly": undated(overlaid(yearly, days)),
    "undated-weekends": undated(overlaid(weekends, hours)),
    "line": overlaid(line),
    "own-lines": overlaid(own_lines),
    "growing-cycle": overlaid(growing),
    "straight": overlaid(straight),
    "curved": overlaid(curved),
    "shift": overlaid(shift),
    "shifts": overlaid(shifts),
    "own-shifts": overlaid(own_shifts),
    "everything": overlaid(everything, days),
    "band-passed": band_passed,
    "smoothed": smoothed,
    "outliers": outliers,
    "rare-counts": counts,
    "seasonal-counts": seasonal_counts,
    "recordings": recordings(curved),
}


def series_of(name, seed, chain):
    rng = np.random.default_rng(seed)
    return NUISANCES[name](rng, ROWS[seed % len(ROWS)], SERIES[seed % len(SERIES)], chain)


def selected(name, seed, chain, **options):
    """Source × target, or ``None`` if the file is refused."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            result = infer_edges(series_of(name, seed, chain), **options)
        except InputError:
            return None
    return result.selected.transpose("source", "target").to_numpy() == 1


def tally(name, seeds, **options):
    """The files with a false edge, those whose chain is found, its other edges, and refusals."""
    nulls = [selected(name, seed, False, **options) for seed in seeds]
    chains = [selected(name, seed, True, **options) for seed in seeds]
    answered = [each for each in chains if each is not None]
    return {
        "false": sum(bool(each.any()) for each in nulls if each is not None),
        "chain": sum(bool(each[0, 1] and each[1, 2]) for each in answered),
        "extra": sum(int(each.sum() - each[0, 1] - each[1, 2]) for each in answered),
        "refused": sum(each is None for each in nulls),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("nuisances", nargs="*", default=list(NUISANCES))
    parser.add_argument("--estimator")
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--prepare", action=argparse.BooleanOptionalAction, default=True)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.files)
    print(f"of {given.files} files       false edge  chain found  other edges  refused  seconds")
    for name in given.nuisances:
        start = time.process_time()
        row = tally(name, seeds, estimator=given.estimator, prepare=given.prepare).values()
        print(f"{name:16}", *(f"{x:11}" for x in row), f"{time.process_time() - start:8.1f}")

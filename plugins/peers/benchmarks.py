"""Average precision, F1 and CPU time of estimators on sets with a known graph.

    python benchmarks.py FOLDER [ESTIMATOR ...]

FOLDER has a folder for each family. Each .npz file in them holds ``series``, recordings × time ×
series, and ``truth``, whose rows are causes. The peers get the series as they are, as their own
users would give them, and any other estimator gets netsim's defaults. A refusal scores as chance.
An estimator that takes over 60 CPU seconds on a set is stopped, and has no figures for that family.
"""

import signal
import sys
import time
import warnings
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score

import netsim

PEERS = ["pcmci", "pcmci_plus", "varlingam"]
MOST_SECONDS = 60  # PCMCI+ takes exponential time where common factors join all the series.


class TooSlow(BaseException):
    """Not an Exception, which a library might catch."""


def stop(*_):
    raise TooSlow


def measure(path, estimator):
    with np.load(path) as file:
        series, truth = file["series"].astype(float), file["truth"].T != 0
    count, rows, n = series.shape
    if estimator in PEERS:  # Recordings at different levels would put them at a disadvantage.
        series -= series.mean(axis=1, keepdims=True)
    seen = netsim.ArraySignal(np.vstack(series), lengths=[rows] * count).probe(np.arange(n))
    pairs, start = ~np.eye(n, dtype=bool), time.process_time()
    try:
        answer = netsim.learn(seen if estimator in PEERS else netsim.prepare(seen), estimator)
        strength, selected = (
            answer.scores.unflatten(each)[pairs]
            for each in (answer.scores.strength, answer.decision.selected)
        )
    except netsim.InputError as error:
        print(f"{estimator} refuses {path}: {error}", file=sys.stderr)
        strength = selected = np.zeros(pairs.sum())
    return {
        "seconds": time.process_time() - start,
        "average precision": average_precision_score(truth[pairs], strength),
        "F1": f1_score(truth[pairs], selected),
    }


def family_row(paths, estimator):
    """The mean of each measure and the total of the seconds; nothing if a set takes too long."""
    rows = []
    try:
        for path in paths:
            signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
            rows.append(measure(path, estimator))
    except TooSlow:
        return dict.fromkeys(["seconds", "average precision", "F1"], np.nan)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    table = pd.DataFrame(rows)
    return table.mean().to_dict() | {"seconds": table.seconds.sum()}


def main(folder, *estimators):
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, stop)
    paths, rows = sorted(Path(folder).glob("*/*.npz")), {}
    for estimator in estimators or PEERS:
        measure(min(paths, key=lambda path: path.stat().st_size), estimator)  # Loads its libraries.
        for family, sets in groupby(paths, lambda path: path.parent.name):
            rows[estimator, family] = row = family_row(sets, estimator)
            print(estimator, family, *(f"{x:.3f}" for x in row.values()), file=sys.stderr)
    for name, column in pd.DataFrame(rows).T.items():
        table, overall = column.unstack(), "sum" if name == "seconds" else "mean"
        table[overall] = table.agg(overall, axis=1, skipna=False)
        print(name, table.round(2).to_string(na_rep="too slow"), "", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)

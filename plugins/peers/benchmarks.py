"""Average precision, F1 and CPU time of estimators on sets with a known graph.

    python benchmarks.py FOLDER [ESTIMATOR ...]

FOLDER has a folder for each family. Each .npz file in them holds ``series``, recordings × time ×
series, and ``truth``, whose rows are causes. The peers get the series as they are, as their own
users would give them, and any other estimator gets netsim's defaults. A refusal scores as chance.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score

import netsim

PEERS = ["pcmci", "pcmci_plus", "varlingam"]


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


def main(folder, *estimators):
    warnings.simplefilter("ignore")
    paths, rows = sorted(Path(folder).glob("*/*.npz")), []
    for estimator in estimators or PEERS:
        measure(min(paths, key=lambda path: path.stat().st_size), estimator)  # Loads its libraries.
        rows += [
            {"estimator": estimator, "family": path.parent.name} | measure(path, estimator)
            for path in paths
        ]
    families = pd.DataFrame(rows).groupby(["estimator", "family"])
    for name in ("average precision", "F1"):
        table = families[name].mean().unstack()
        print(name, table.assign(mean=table.mean(axis=1)).round(2).to_string(), "", sep="\n")
    table = families["seconds"].sum().unstack()
    print("CPU seconds", table.assign(total=table.sum(axis=1)).round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)

"""How accurate the default for measured series is, and whether its probabilities hold.

    python -m tests.inference.accuracy benchmarks FOLDER [ESTIMATOR]
    python -m tests.inference.accuracy simulations [RUNS]
    python -m tests.inference.accuracy left-out CASE...

FOLDER has a folder for each family. Each file in it is an ``.npz`` with ``series`` (recordings ×
time × series) and ``truth`` (rows are causes). ``left-out`` first trains a small model without
those cases of the training scenario.
"""

import sys
import tempfile
import time
import tomllib
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score

import netsim

TRAINING = Path(__file__).parents[2] / "scenarios/training.toml"


def scored(edges, strength, selected, probability):
    figures = {"edges": edges, "probability": probability}
    if edges.any():
        figures["ap"] = average_precision_score(edges, strength)
        figures["f1"] = f1_score(edges, selected)
    return figures


def stacked(series):
    """Recordings × time × series as one table, with a column that tells the recordings apart."""
    frame = pd.DataFrame(np.concatenate(series, dtype=float)).add_prefix("x")
    return frame.assign(run=np.arange(len(frame)) // series.shape[1]) if len(series) > 1 else frame


def on_benchmarks(folder, estimator=None):
    rows = []
    for path in sorted(Path(folder).glob("*/*.npz")):
        with np.load(path) as file:
            frame, truth = stacked(file["series"]), file["truth"].T != 0
        start = time.process_time()
        result = netsim.infer_edges(frame, estimator=estimator)
        seconds, pairs = time.process_time() - start, ~np.eye(len(truth), dtype=bool)
        strength, selected, probability = (
            result[name].to_numpy()[pairs] if name in result else None
            for name in ("strength", "selected", "probability")
        )
        figures = scored(truth[pairs], strength, selected == 1, probability)
        rows.append({"family": path.parent.name, "seconds": seconds, **figures})
    return pd.DataFrame(rows)


def on_simulations(scenario, runs, estimator="auto"):
    """Each case gets a seed of its own, and so graphs and sensors of its own."""
    rows = []
    for seed, (name, case) in enumerate(scenario["cases"].items()):
        for trial in netsim.trials(
            scenario | {"cases": {name: case}}, runs, seed, on_failure="skip"
        ):
            try:
                answer = netsim.learn(trial.observation, estimator)
            except netsim.InputError:
                continue
            scores, edges = answer.scores, answer.scores.flatten(trial.truth.joined())
            given = scores.strength, answer.decision.selected, scores.arrays["probability"]
            rows.append({"family": name, **scored(edges, *given)})
    return pd.DataFrame(rows)


def left_out(scenario, names, runs=200):
    cases = scenario["cases"]
    rest = {name: case for name, case in cases.items() if name not in names}
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.npz")
        netsim.train(scenario | {"cases": rest}, model, runs=runs, fresh=True, passes=6, workers=1)
        unmet = scenario | {"cases": {name: cases[name] for name in names}}
        return on_simulations(unmet, runs, {"type": "auto", "model": model})


def report(table):
    families = table.groupby("family", sort=False)[["ap", "f1"]].mean()
    print(pd.concat([families, families.mean().to_frame("mean").T]).round(3))
    if "seconds" in table:
        print(f"{table.seconds.sum():.1f} CPU seconds")
    if table.probability.notna().all():
        edges, probability = np.concatenate(table.edges), np.concatenate(table.probability)
        for near in (0.2, 0.5, 0.8, 0.95):
            among = edges[abs(probability - near) <= 0.05]
            print(f"within 0.05 of {near}: {among.mean():.1%} of {len(among):,} pairs are edges")


if __name__ == "__main__":
    warnings.simplefilter("ignore", netsim.NetsimWarning)
    training = tomllib.loads(TRAINING.read_text())
    match sys.argv[1:]:
        case ["benchmarks", *arguments]:
            report(on_benchmarks(*arguments))
        case ["simulations", *runs]:
            report(on_simulations(training, int(*runs or [100])))
        case ["left-out", *names]:
            report(left_out(training, names))
        case _:
            sys.exit(__doc__)

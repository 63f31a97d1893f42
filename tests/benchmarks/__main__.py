"""Time netsim beside each peer: ``python -m tests.benchmarks [AREA ...]``.

Prints a Markdown table, and exits with 1 if a target is missed. Answers that disagree raise.
"""

import os
import sys
import warnings
from importlib import import_module
from pathlib import Path

for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):  # Before any of them is loaded.
    os.environ[f"{library}_NUM_THREADS"] = "1"

from tests.benchmarks.harness import measure  # noqa: E402

AREAS = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"harness"})


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def megabytes(size):
    return "?" if size is None else f"{size / 1e6:,.0f}"


def main(areas):
    if unknown := set(areas) - set(AREAS):
        sys.exit(f"no benchmarks of {', '.join(unknown)}; the areas are {', '.join(AREAS)}")
    warnings.simplefilter("ignore")
    print("| Work | netsim | Peer | Its time | Ratio | Target | Peak MB, netsim / peer |")
    print("|---|--:|---|--:|--:|--:|--:|")
    missed = False
    for area in areas or AREAS:
        for job in import_module(f"tests.benchmarks.{area}").comparisons():
            ours, peer = measure(job.ours), measure(job.peer)
            job.agree(ours.answer, peer.answer)
            ratio = peer.seconds / ours.seconds
            missed |= ratio < job.target
            cells = (
                job.work,
                duration(ours.seconds),
                job.peer_name,
                duration(peer.seconds),
                f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2f}×",
                f"{job.target:.2g}×" + " **missed**" * (ratio < job.target),
                f"{megabytes(ours.peak)} / {megabytes(peer.peak)}",
            )
            print(f"| {' | '.join(cells)} |", flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main(sys.argv[1:])

"""Real processes, really killed."""

import os
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import xarray as xr

import netsim
from netsim.results.output import current_results
from tests.studies import (
    COMMAND,
    assert_same_numbers,
    command,
    draw,
    flags,
    logged,
    toy_study,
    wait_until,
)

RUNS = 200


class Job:
    """The toy study through the command, with trials of 20 ms."""

    def __init__(self, folder, **more):
        self.path, self.log, self.output = toy_study(folder), folder / "log", folder / "out/toy.nc"
        self.overrides = draw(log=str(self.log), seconds=0.02) | {"runs": RUNS} | more
        self.words = ["run", self.path, "-o", self.output, "--workers", "2", *flags(self.overrides)]

    def start(self, *more, program=COMMAND):
        words = [*program, *self.words, *more]
        return subprocess.Popen(words, stderr=subprocess.PIPE, text=True, start_new_session=True)

    def wait_for(self, trials):
        wait_until(lambda: len(logged(self.log)) >= trials)

    def finish(self, *more):
        done = command(*self.words, *more)
        assert done.returncode == 0, done.stderr
        self.check()

    def check(self):
        undisturbed = netsim.run(
            self.path, overrides=self.overrides | draw(log="", seconds=0), workers=1
        )
        assert_same_numbers(xr.load_dataset(self.output), undisturbed)
        assert [path.name for path in self.output.parent.iterdir()] == ["toy.nc"]


def test_a_run_killed_again_and_again_repeats_only_its_last_batches(tmp_path):
    job = Job(tmp_path)
    for trials in (1, 70, 140):
        with job.start() as process:
            job.wait_for(trials)
            workers = psutil.Process(process.pid).children()
            process.kill()
        wait_until(lambda left=workers: not any(map(is_alive, left)))
    assert 0 < (current_results(job.output).status == 3).sum() < RUNS
    job.finish()
    # Each kill loses a batch of at most 10 trials on each of 2 workers.
    assert len(logged(job.log)) <= RUNS + 3 * 2 * 10


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("step", ["os.fsync", "netsim.results.journal.Journal.remove"])
def test_a_kill_during_the_final_save_repeats_nothing(tmp_path, step):
    job = Job(tmp_path, runs=20)
    code = (
        f"import os, netsim.cli, netsim.results.journal; {step} = lambda _: os.kill(os.getpid(), 9)"
    )
    with job.start(program=[sys.executable, "-c", f"{code}; netsim.cli.main()"]) as process:
        assert process.wait() == -signal.SIGKILL
    job.finish()
    assert len(logged(job.log)) == 20


@pytest.mark.parametrize(("stop", "send"), [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)])
def test_an_interruption_saves_what_is_done_and_says_how_to_go_on(tmp_path, stop, send):
    job = Job(tmp_path)
    with job.start() as process:
        job.wait_for(60)
        send(process.pid, stop)
        said = process.communicate()[1]
    assert process.returncode == 130
    status = xr.load_dataset(job.output).status
    assert set(np.unique(status)) == {0, 3}
    assert said.splitlines() == [
        f"Stopped, with {(status == 0).sum().item()} of {RUNS} trials stored for {job.output}.",
        "Run the same command again to go on.",
    ]
    assert "pending" in command("show", job.output).stdout
    job.finish()


def test_an_old_file_stays_until_the_one_that_overwrites_it_is_whole(tmp_path):
    job = Job(tmp_path)
    netsim.run(job.path, overrides={"seed": 9}, output=job.output, workers=1)
    before = job.output.read_bytes()
    with job.start("--overwrite") as process:
        job.wait_for(60)
        process.terminate()
        process.communicate()
    assert job.output.read_bytes() == before
    job.finish("--overwrite")
    assert len(logged(job.log)) <= RUNS + 2 * 10


def test_a_killed_worker_costs_no_trial_and_a_running_study_can_be_read(tmp_path):
    job = Job(tmp_path)
    with job.start() as process:
        job.wait_for(50)
        os.kill(int(logged(job.log)[-1][0]), signal.SIGKILL)
        assert (current_results(job.output).status == 0).any()
        assert process.wait() == 0
    job.check()


def test_a_trial_that_kills_its_worker_fails_alone(tmp_path):
    path = toy_study(tmp_path)
    numbers = netsim.run(path, runs=8, workers=1).number
    crash = draw(crashes=numbers.min().item() + 1e-9)
    for _ in range(2):  # The second time it is the only trial left, and must not run in here.
        with pytest.warns(netsim.NetsimWarning, match="the worker died"):
            results = netsim.run(
                path, runs=8, overrides=crash, output=tmp_path / "out.nc", workers=2
            )
    np.testing.assert_array_equal(results.status, numbers == numbers.min())


@pytest.mark.parametrize(("runs", "stage"), [(1, "toy.nc: "), (RUNS, "toy.nc.journal: ")])
def test_a_full_disk_loses_nothing(tmp_path, runs, stage):
    """Writes fail past a limit on a file's size, in the final save or in the journal."""
    job = Job(tmp_path, runs=runs)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (25_000, 25_000))

    # Python would leave its own cached bytecode cut short.
    done = command(*job.words, preexec_fn=limit, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert done.returncode == 2
    assert "cannot write" in done.stderr
    assert stage in done.stderr
    assert "Traceback" not in done.stderr
    assert (current_results(job.output).status == 0).any()
    job.finish()
    assert len(logged(job.log)) <= runs + (runs > 1) * 2 * 10


def test_a_killed_runs_journal_stays_until_the_study_that_overwrites_it_is_whole(tmp_path):
    job = Job(tmp_path)
    with job.start() as process:
        job.wait_for(50)
        process.kill()
    failing = job.overrides | draw(fails=1)
    with pytest.warns(netsim.NetsimWarning, match="unlucky"):
        netsim.run(job.path, overrides=failing, output=job.output, overwrite=True, workers=1)
    assert (current_results(job.output).status == 0).sum() >= 30


@pytest.mark.parametrize("children", [3, 4])
def test_ctrl_c_as_the_workers_start_prints_no_traceback(tmp_path, children):
    job = Job(tmp_path)
    with job.start() as process:
        wait_until(lambda: len(psutil.Process(process.pid).children()) >= children)
        time.sleep(0.1)  # By now the newest is loading its libraries.
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate()[1]
    assert (process.returncode, "Traceback" in said) == (130, False), said

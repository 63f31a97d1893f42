import json
import os
import signal
import subprocess
import sys
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from distributed import Client

import netsim
from tests.studies import assert_same_numbers, draw, logged, toy_study, wait_until


@pytest.fixture
def scheduler(tmp_path):
    """A real Dask scheduler and two workers on loopback, in a folder of their own."""
    (folder := tmp_path / "cluster").mkdir()
    with ExitStack() as stack:

        def start(*words):
            dask = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
            dask += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
            process = subprocess.Popen(dask, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)

        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".")
        file = folder / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address


def test_dask_gives_the_same_numbers_with_a_plugin_file_and_a_worker_killed(tmp_path, scheduler):
    path, log = toy_study(tmp_path), tmp_path / "log"
    local = netsim.run(path, runs=300, workers=1)
    overrides = draw(log=str(log), seconds=0.02)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(
            netsim.run, path, runs=300, overrides=overrides, scheduler=scheduler
        )
        wait_until(lambda: running.done() or len({pid for pid, _ in logged(log)}) == 2)
        os.kill(int(logged(log)[-1][0]), signal.SIGKILL)
        assert not running.done()
        assert_same_numbers(running.result(), local)


def test_workers_that_lack_the_scenarios_folder_are_sent_its_files(tmp_path):
    path, data = toy_study(tmp_path), tmp_path / "offset.txt"
    data.write_text("100")
    local = netsim.run(path, runs=50, overrides=draw(offset=data), workers=1)
    files_sent = []

    class Elsewhere(Executor):
        """Runs each call at once, while the folder is out of sight."""

        def submit(self, function, *arguments):
            files_sent.append(len(arguments[1]))
            hidden = tmp_path.rename(tmp_path.with_suffix(".hidden"))
            with ThreadPoolExecutor(1) as thread:
                future = thread.submit(function, *arguments)
            hidden.rename(tmp_path)
            return future

    remote = netsim.run(path, runs=50, overrides=draw(offset=data), executor=Elsewhere())
    assert_same_numbers(remote, local)
    assert remote.number.min() > 100
    assert sum(files_sent) == 1 < len(files_sent)


def test_work_in_flight_is_bounded(tmp_path):
    waiting, most = set(), 0

    class Counting(ThreadPoolExecutor):
        def submit(self, *call):
            nonlocal most
            waiting.add(future := super().submit(*call))
            most = max(most, sum(not each.done() for each in waiting))
            return future

    with Counting(2) as executor:
        netsim.run(toy_study(tmp_path), runs=100, overrides=draw(seconds=0.02), executor=executor)
    assert most == 4 < len(waiting)

import json
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from distributed import Client

import netsim
from netsim.results.output import current_results
from tests.studies import (
    COMMAND,
    ROOT,
    assert_same_numbers,
    draw,
    flags,
    logged,
    toy_study,
    wait_until,
)


class Cluster:
    """A real Dask scheduler on loopback, in a folder of its own."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.scheduler = self.start("scheduler", "--port", "0")
        file = folder / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, *words, **options):
        dask = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        dask += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
        process = subprocess.Popen(dask, cwd=self.folder, stderr=subprocess.DEVNULL, **options)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def add_worker(self, *more, **options):
        words = ["--nthreads", "1", "--no-nanny", "--local-directory", ".", *more]
        return self.start("worker", *words, **options)


@pytest.fixture
def cluster(tmp_path):
    (folder := tmp_path / "cluster").mkdir()
    with ExitStack() as stack:
        yield Cluster(folder, stack)


def test_a_run_says_that_it_waits_for_workers_and_that_its_scheduler_is_lost(tmp_path, cluster):
    log, output = tmp_path / "log", tmp_path / "out.nc"
    words = [
        "run",
        toy_study(tmp_path),
        "-o",
        output,
        "--runs",
        "300",
        "--scheduler",
        cluster.address,
    ]
    words += flags(draw(log=str(log), seconds=0.02))
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True) as process:
        assert "has no workers; waiting" in process.stderr.readline()
        cluster.add_worker()
        wait_until(lambda: len(logged(log)) > 50)
        cluster.scheduler.kill()
        said = process.stderr.read()
    assert len(said.splitlines()) == 1, said
    assert (process.returncode, "is lost" in said) == (2, True)
    assert (current_results(output).status == 0).sum() > 10


def test_a_worker_with_other_numerics_is_refused(tmp_path, cluster):
    change = "import netsim; type(netsim.component('policy', 'laplacian')).numerics = 2"
    (cluster.folder / "newer.py").write_text(change)
    cluster.add_worker("--preload", "newer.py")
    with pytest.raises(netsim.InputError, match="another version of laplacian"):
        netsim.run(toy_study(tmp_path), scheduler=cluster.address)


def is_greeted(port, context):
    """Dask speaks first to whomever it lets in."""
    with (
        socket.create_connection(("127.0.0.1", port), 30) as plain,
        suppress(ssl.SSLError, ConnectionError),
        context.wrap_socket(plain) as connection,
    ):
        return bool(connection.recv(1))
    return False


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_the_manuals_job_runs_and_lets_in_nobody_without_its_certificate(tmp_path):
    [job] = re.findall(r'title="job.sh"\n(.*?)```', (ROOT / "docs/long-runs.md").read_text(), re.S)
    (folder := tmp_path / ".venv/bin").mkdir(parents=True)
    (folder / "activate").write_text(f'PATH="{folder}:{Path(sys.executable).parent}:$PATH"')
    for name, text in (("hostname", "echo 127.0.0.1"), ("srun", 'exec "$@"')):
        (folder / name).write_text(f"#!/bin/sh\n{text}")
        (folder / name).chmod(0o755)
    log, port = tmp_path / "log", 20000 + os.getpid() % 10000
    toy_study(tmp_path, f'[[set]]\n"learners.draw.estimator" = {{ log = "{log}", seconds = 1 }}')
    (tmp_path / "toy.toml").rename(tmp_path / "study.toml")
    options = {"cwd": tmp_path, "env": os.environ | {"SLURM_JOB_ID": str(port)}}
    with subprocess.Popen(["bash", "-c", job], start_new_session=True, **options) as process:
        try:
            wait_until(lambda: logged(log) or process.poll() is not None)
            [certificate] = tmp_path.glob("keys.*/cert.pem")
            assert certificate.parent.stat().st_mode & 0o077 == 0
            # The stranger even knows the public half, and so trusts the scheduler.
            context = ssl.create_default_context(cafile=certificate)
            context.check_hostname = False
            assert not is_greeted(port, context)
            context.load_cert_chain(certificate, certificate.with_name("key.pem"))
            assert is_greeted(port, context)
            with pytest.raises(OSError):
                Client(f"tcp://127.0.0.1:{port}", timeout=1, set_as_default=False)
            assert process.wait(120) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert (current_results(tmp_path / "results/toy.nc").status == 0).all()
    assert not list(tmp_path.glob("keys.*"))


def test_dask_gives_the_same_numbers_with_a_plugin_file_and_a_worker_killed(tmp_path, cluster):
    scheduler, _, _ = cluster.address, cluster.add_worker(), cluster.add_worker()
    with Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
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

"""Containers, read-only installs, other encodings, and workers that compile at once."""

import os
import platform
import subprocess
import sys

import pytest

from netsim.memory import cgroup_limits
from tests.studies import COMMAND


@pytest.mark.parametrize(
    ("listing", "files"),
    [
        ("0::/slurm/job/step", {"slurm/job/memory.max": 2000, "slurm/job/step/memory.max": "max"}),
        ("0::/outside/the/container", {"memory.max": 2000}),
        ("3:cpu:/a\n4:memory:/a", {"memory/a/memory.limit_in_bytes": 2000, "cpu/a/memory.max": 1}),
    ],
)
def test_the_memory_limit_of_a_control_group_or_one_above_it_is_found(tmp_path, listing, files):
    named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (named | {"proc/self/cgroup": listing}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert list(cgroup_limits(tmp_path)) == [2000]


def test_output_that_is_not_utf8_does_not_crash():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"\\u" in subprocess.check_output([*COMMAND, "list"], env=environment)


KERNEL = """
import sys, time
import numpy as np
from numba.core.caching import IndexDataCacheFile as File
import netsim

@netsim.compiled
def total(values):
    return values.sum()

save = File._save_index
def slowly(*arguments):  # The moment in which two processes can pick one file name, drawn out.
    time.sleep(float(sys.argv[1]))
    save(*arguments)
File._save_index = slowly

for dtype in sys.argv[2:]:
    assert total(np.full(4, 1.5, dtype)) == 6
print(sum(total.stats.cache_hits.values()))
"""


def kernel(folder, *words, **environment):
    (folder / "kernel.py").exists() or (folder / "kernel.py").write_text(KERNEL)
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | environment
    words = [sys.executable, "kernel.py", *words]
    return subprocess.Popen(words, cwd=folder, env=environment, stdout=subprocess.PIPE)


def test_two_workers_that_compile_other_types_at_once_both_leave_good_code(tmp_path):
    for process in [kernel(tmp_path, "1.5", dtype) for dtype in ("float32", "float64")]:
        assert process.communicate()[0] == b"0\n"
    assert kernel(tmp_path, "0", "float32", "float64").communicate()[0] == b"2\n"


def test_a_kernel_runs_where_no_folder_can_be_written(tmp_path):
    (blocked := tmp_path / "__pycache__").touch()  # A file in a folder's place stops root too.
    nowhere = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert kernel(tmp_path, "0", "float64", **nowhere).communicate()[0] == b"0\n"


FAULTS = """
import resource
import numpy as np
from netsim.memory import keep_freed_memory

def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(50):
        np.ones(2**17)
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

first = faults()
keep_freed_memory()
print(first, faults())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is a setting of glibc")
def test_a_worker_under_dasks_nanny_does_not_fault_in_each_block_anew():
    environment = os.environ | {"MALLOC_TRIM_THRESHOLD_": "65536"}
    printed = subprocess.check_output([sys.executable, "-c", FAULTS], env=environment)
    before, after = map(int, printed.split())
    assert after < before / 10

"""Run a page's blocks in the working directory: ``python -P tests/pages.py PAGE``.

Its Python blocks share their names. ``netsim run`` is cut to four runs, in one process.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from netsim.cli import app

BLOCK = re.compile(r"^```(\w+) ?([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FEW_RUNS = ["--runs", "4", "--workers", "1"]
IN_BASH = f"""netsim() {{
    if [ "$1" = run ]; then command netsim "$@" {" ".join(FEW_RUNS)}; else command netsim "$@"; fi
}}
"""


def blocks(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    wanted = (each for each in found if each[0] in ("sh", "python") or "title=" in each[1])
    return [each for each in wanted if each[1] != "no-run"]


def shell(text):
    """Plain netsim commands run in this process, which spares each its start-up."""
    lines = text.replace("\\\n", " ").splitlines()
    if not all(re.fullmatch(r"netsim [^|<>$&;`*]*", line) for line in lines):
        subprocess.check_call(["bash", "-euo", "pipefail", "-c", IN_BASH + text])
        return
    for line in lines:
        _, *words = shlex.split(line, comments=True)
        status = app(words + FEW_RUNS * (words[0] == "run"), standalone_mode=False)
        assert not status, line


if __name__ == "__main__":
    page, names = Path(sys.argv[1]), {"__name__": "__main__"}
    sys.path.insert(0, str(Path.cwd()))
    for language, info, text in blocks(page):
        if title := re.search(r'title="(.*)"', info):
            Path(title[1]).write_text(text, encoding="utf-8")
        elif language == "sh":
            shell(text)
        else:
            exec(compile(text, page.name, "exec"), names)

"""A folder with all that someone else needs to get a study's numbers again."""

from __future__ import annotations

import json
import platform
import shutil
import tempfile
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from netsim.errors import InputError
from netsim.publishing.environment import write_requirements
from netsim.publishing.report import report
from netsim.publishing.sources import Sources
from netsim.results.storage import is_search, open_groups, save_dataset
from netsim.results.store import Status

if TYPE_CHECKING:
    import xarray as xr


def export(results: xr.Dataset, folder: Path, scenario: Path | None, with_data: bool) -> list[str]:
    """Write the folder, whole or not at all, and give what its reader should know."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already; name a new folder, or an empty one")
    sources = Sources(results, scenario, with_data)
    text, notes = sources.scenario_text()
    if "status" in results and (pending := int((results.status == Status.PENDING).sum())):
        notes.append(f"the study is not finished: {pending:,} answers are pending in original.nc")
    try:
        (folder := folder.resolve()).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".partial") as name:
            notes += _fill(partial := Path(name), results, sources, text, notes)
            for each in partial.iterdir():
                each.rename(folder / each.name)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror or error}") from None
    return notes


def _fill(
    folder: Path, results: xr.Dataset, sources: Sources, scenario: str, notes: list[str]
) -> list[str]:
    for place, path in sources.copied().items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / place)
    doubts = write_requirements(json.loads(results.attrs["versions"]), folder)
    source = Path(results.encoding["source"])  # A study that is under way has only a journal.
    save_dataset(results, folder / "original.nc", open_groups(source) if source.exists() else {})
    hashes = "".join(f"{sha}  {sources.places[name]}\n" for name, sha in sources.hashes.items())
    texts = {
        "scenario.toml": scenario,
        "settings.json": json.dumps(sources.settings, indent=1, ensure_ascii=False),
        "report.html": report(results),
        "README.md": _readme(results, sources, [*notes, *doubts]),
        **({"SHA256SUMS": hashes} if hashes else {}),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    return doubts


def _readme(results: xr.Dataset, sources: Sources, notes: list[str]) -> str:
    more = []
    if sources.places:
        where = "are here" if sources.with_data else "are not here. Put them at these paths first"
        files = "".join(f"- `{place}`\n" for place in sources.places.values())
        check = "`sha256sum -c SHA256SUMS` checks that they are the very files that were used."
        more.append(f"\n## Data\n\nThe data files {where}:\n\n{files}\n{check}\n")
    if notes:
        more.append("\n## Notes\n\n" + "".join(f"- {x}\n" for x in notes))
    asked = is_search(results) and results.attrs["command"]
    template = Template(Path(__file__).with_name("README.md.in").read_text(encoding="utf-8"))
    return template.substitute(
        name=results.attrs["name"],
        python=platform.python_version(),
        command=f"find scenario.toml {asked}" if asked else "run scenario.toml",
        more="".join(more),
    )

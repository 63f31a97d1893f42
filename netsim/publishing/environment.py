"""The packages that a study needs: pinned by name, or carried along where a name would not do."""

import base64
import hashlib
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_WHEEL = "Wheel-Version: 1.0\nGenerator: netsim\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_requirements(versions: Mapping[str, str], folder: Path) -> list[str]:
    """Write ``requirements.txt`` and ``wheels/`` for a result's ``versions``, and give the doubts.

    netsim and its plugins go as wheels. On an index, their names may be someone else's.
    """
    # A study that was extended lists each version that made a part of it.
    stored = {canonicalize_name(name): each.split(", ") for name, each in versions.items()}
    doubts = [
        f"these results were made with several versions of {name} ({', '.join(each)}); "
        "the last is pinned"
        for name, each in stored.items()
        if each[1:] and name != "netsim"
    ]
    installed = _with_requirements(["netsim", *stored])
    doubts += [
        f"these results used {name} {stored[name][-1]}, which is not installed here, and so is "
        "not in requirements.txt"
        for name in sorted(stored.keys() - installed.keys())
    ]
    carried = {name: each for name, each in installed.items() if not _is_from_an_index(each)}
    pins = {name: each.version for name, each in installed.items() if name not in carried}
    used: dict[str, str] = {name: each[-1] for name, each in stored.items() if name in pins}
    if changed := [name for name in used if used[name] != pins[name]]:
        pins = used  # Today's versions of the others may not go with the older ones.
        doubts.append(
            f"since these results, other versions of {', '.join(changed)} were installed, so only "
            "the packages that the results list are pinned"
        )
    lines = []
    for name, each in carried.items():
        if wheel := _packed(each, folder / "wheels"):
            lines.append(f"./wheels/{wheel}")
        else:
            doubts.append(
                f"{name} {each.version} came from no index, and must be installed by hand"
            )
    # No index serves a local version, such as 2.1+cpu.
    lines += [f"{name}=={version.partition('+')[0]}" for name, version in sorted(pins.items())]
    (folder / "requirements.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")
    return doubts


def _with_requirements(names: Iterable[str]) -> dict[str, metadata.Distribution]:
    """Those of these packages that are installed, with all that they require."""
    found: dict[str, metadata.Distribution] = {}
    wanted = [(name, "") for name in names]
    for name, extra in wanted:
        try:
            found[name] = metadata.distribution(name)
        except (metadata.PackageNotFoundError, ValueError):
            continue
        for each in map(Requirement, found[name].requires or ()):
            if not each.marker or each.marker.evaluate({"extra": extra}):
                parts = ((canonicalize_name(each.name), x) for x in ("", *each.extras))
                wanted += [part for part in parts if part not in wanted]
    return found


def _is_from_an_index(package: metadata.Distribution) -> bool:
    if package.entry_points.select(group="netsim"):
        return False
    # conda's packages name the folder in which they were built.
    by_conda = (package.read_text("INSTALLER") or "").strip() == "conda"
    return by_conda or package.read_text("direct_url.json") is None


def _packed(package: metadata.Distribution, folder: Path) -> str | None:
    """Write a wheel of the code as it is installed, and give its name, if it is pure Python."""
    sources = dict(_sources(package))
    if not sources or any(name.endswith(tuple(EXTENSION_SUFFIXES)) for name in sources):
        return None
    stem = f"{canonicalize_name(package.name).replace('-', '_')}-{package.version}"
    about = {
        "METADATA": package.read_text("METADATA") or package.read_text("PKG-INFO"),
        "entry_points.txt": package.read_text("entry_points.txt"),
        "WHEEL": _WHEEL,
    }
    contents = {name: path.read_bytes() for name, path in sorted(sources.items())}
    contents |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items() if text}
    record = [f'"{name}",sha256={_digest(each)},{len(each)}' for name, each in contents.items()]
    record.append(f"{stem}.dist-info/RECORD,,\n")
    contents[f"{stem}.dist-info/RECORD"] = "\n".join(record).encode()
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(path := folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for name, each in contents.items():
            wheel.writestr(zipfile.ZipInfo(name), each, zipfile.ZIP_DEFLATED)
    return path.name


def _sources(package: metadata.Distribution) -> Iterator[tuple[str, Path]]:
    """Each file by its name in a wheel. An editable package lists none, but has entry points."""
    listed = (
        file.parts[0].removesuffix(".py") for file in package.files or () if file.suffix == ".py"
    )
    modules = {*listed, *(each.module.partition(".")[0] for each in package.entry_points)}
    for module in modules:
        if not module.isidentifier() or module.startswith("__editable__"):
            continue
        if (spec := find_spec(module)) is None:
            continue
        if not spec.submodule_search_locations and spec.origin:
            yield Path(spec.origin).name, Path(spec.origin)
        for root in map(Path, spec.submodule_search_locations or ()):
            for path in filter(Path.is_file, root.rglob("*")):
                parts = path.relative_to(root).parts
                if not any(each.startswith(".") or each == "__pycache__" for each in parts):
                    yield "/".join([module, *parts]), path


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()

"""``netsim new``: a scenario or a plugin package to start from."""

import re
import shlex
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from netsim.cli.publishing import schema
from netsim.errors import InputError

app = typer.Typer(
    help="Write a scenario, or a plugin package, to start from.", no_args_is_help=True
)

_TEMPLATES = Path(__file__).parent / "templates"


@app.command()
def scenario(name: Annotated[Path, typer.Argument(help="Writes NAME.toml.")]) -> None:
    """Write a commented scenario that runs as it is."""
    stem = name.name.removesuffix(".toml")
    if not re.fullmatch(r"\w[\w .-]*", stem):
        raise InputError(f"a scenario's name takes letters, digits, - and _, got {str(name)!r}")
    path = name.with_name(f"{stem}.toml")
    _refuse_existing(path)
    typed = shlex.quote(str(path))
    result = shlex.quote(f"results/{stem}.nc")
    _write(path, "scenario.toml", name=stem, path=typed, result=result)
    written = _write_schema(path.parent)
    also = f", and {written} for your editor" if written else ""
    print(f"Wrote {path}{also}. Next:\n\n  netsim run {typed}\n  netsim plot {result}")


@app.command()
def plugin(name: Annotated[Path, typer.Argument(help="Writes the folder NAME.")]) -> None:
    """Write an installable package with a graph model, a scenario and tests."""
    words = _words(name)
    model = "_".join(words)
    _refuse_existing(name)
    names = {
        "type_name": model,
        "package": f"netsim-{'-'.join(words)}",
        "module": f"netsim_{model}",
        "Model": "".join(map(str.capitalize, words)) + "Graph",
    }
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "scenario.toml": "scenario.toml",
        "model.py": f"src/netsim_{model}/__init__.py",
        "test_model.py": f"tests/test_{model}.py",
    }
    for template, file in files.items():
        _write(name / file, f"plugin/{template}", **names)
    _write_schema(name, name / files["model.py"])
    print(
        f"Wrote {name}, with the model {model!r} in {files['model.py']}. Next:\n\n"
        f"  cd {shlex.quote(str(name))}\n"
        '  python -m pip install -e ".[test]"\n'
        "  python -m pytest\n"
        "  netsim run scenario.toml"
    )


def _write_schema(folder: Path, *plugins: Path) -> Path | None:
    """Write the file that a new scenario's first line names, unless the folder has it."""
    if (path := folder / "netsim.schema.json").exists():
        return None
    schema(path, list(plugins))
    return path


def _words(name: Path) -> list[str]:
    """The words of a plugin's name, which must suit a package, a module and a ``type`` alike."""
    from netsim.components.discovery import installed_plugins

    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name.name):
        raise InputError(
            "a plugin's name takes ASCII letters, digits, - and _, and starts with a letter, "
            f"as in small-world; got {str(name)!r}"
        )
    model = name.name.lower().replace("-", "_").removeprefix("netsim_")
    built_in = [each for plugin in installed_plugins(built_in=True) for each in plugin.components]
    if model in ("netsim", "plugins", *(c.type_name for c in built_in if c.kind == "graph")):
        raise InputError(f"netsim itself uses the name {model!r}; choose another")
    if not model[0].isalpha():
        raise InputError(f"a plugin's name needs a letter after netsim-, got {str(name)!r}")
    return model.split("_")


def _refuse_existing(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} already exists; choose another name, or remove it")


def _write(file: Path, template: str, /, **names: str) -> None:
    text = Template((_TEMPLATES / f"{template}.in").read_text("utf-8")).substitute(names)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as opened:
            opened.write(text)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None

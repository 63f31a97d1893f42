"""The report of a study, a search or an answer on measured data."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsim.components.conversion import shown
from netsim.errors import InputError
from netsim.files import refuse_to_replace, replacing
from netsim.measured.chance import Explained
from netsim.plots.curves import plot_curves
from netsim.plots.inferred import plot_inferred
from netsim.plots.search import plot_crossings
from netsim.publishing.entries import printed
from netsim.publishing.page import Block, Section, bullets, figure, page, plain_table
from netsim.publishing.tables import answers_in, opened, table
from netsim.results.migration import current_settings
from netsim.results.naming import name_of
from netsim.results.notes import notes_of
from netsim.results.search import (
    caption_of,
    is_search,
    power_laws_in_words,
    search_notes,
    search_table,
)
from netsim.results.summary import (
    LEFT_OUT,
    Results,
    as_results,
    headline_variables,
    variable_names,
    variable_of,
)
from netsim.results.tuned import chosen_values, tuned_learners, tuning_notes
from netsim.scores.answers import one_answer

if TYPE_CHECKING:
    import xarray as xr

_MOST_RANKED, _MOST_VALUES, _MOST_CELLS_FOLDED = 1000, 12, 2000
_EVIDENCE = {
    "weight": "The weight is the estimated effect of the source on the target.",
    "strength": "The rows are ranked by strength.",
    "q_value": "A q-value is the lowest false discovery rate at which its row would be selected.",
    "probability": "The probability is the estimator's own, that the pair is joined.",
}


def report(results: Results, output: str | os.PathLike[str] | None = None) -> str:
    """Give one HTML page that needs no network, and write it to ``output`` if that is named.

    Of a study it holds the figures, tables, notes, scenario and versions. Of an answer on measured
    data it holds the network or ranking, the evidence, and what was done to the data.

    >>> rain, river = np.random.default_rng(0).normal(size=(2, 500))
    >>> river[1:] += 0.8 * rain[:-1]
    >>> page = netsim.report(netsim.infer_edges({"rain": rain, "river": river}), "river.html")
    >>> "1 directed edge among 2 series" in page
    True
    """
    if output is not None:
        if (output := Path(output)).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"a report's name must end in .html, got {output.name}")
        refuse_to_replace(output, overwrite=True)
    results = opened(results)
    title = str(results.attrs.get("name", "Results"))
    if is_search(results):
        lead = f"{caption_of(results)}. The search took {int(results.trials.sum()):,} trials."
        sections = list(_of_search(results))
    elif answers := answers_in(results):
        lead = f"Inferred from {_parameters(results).get('data.series', 'measured series')}."
        sections = list(_of_answers(results, answers))
    else:
        lead, sections = _extent(results := as_results(results)), list(_of_study(results))
    text = page(title, lead, [*sections, *_provenance(results)])
    if output is not None:
        with replacing(output) as partial_file:
            partial_file.write_text(text, encoding="utf-8")
    return text


def _extent(results: xr.Dataset) -> str:
    sizes = dict(results.status.sizes)
    runs, learners = sizes.pop("run"), sizes.pop("learner", 1)
    points = results.status.size // (runs * learners)
    counted = [_counted(learners, "learner"), _counted(runs, "run"), _counted(points, "point")]
    lead = "{} met {} at each of {}.".format(*counted).replace(" at each of 1 point", "")
    for status in LEFT_OUT:
        if count := int((results.status == status).sum()):
            lead += f" {status.name.capitalize()}: {count:,} of {results.status.size:,} answers."
    return lead


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _of_study(results: xr.Dataset) -> Iterator[Section]:
    defined = [x for x in variable_names(results) if variable_of(results, x).count()]
    first = [name for name in headline_variables(results) if name in defined]
    blocks = []
    for name in first:
        draw = partial(plot_curves, results, name)
        blocks += [figure(draw, name), Block("table", table(results, name, format="html"))]
    yield Section("Results", blocks)
    yield Section("Tuning", _of_tuning(results))
    others = [name for name in defined if name not in first]
    if results.status.size > _MOST_CELLS_FOLDED * results.sizes["run"]:
        folded = [Block("text", f"netsim show --csv prints these: {', '.join(others)}.")]
    else:
        folded = [
            Block("table", table(results, x, format="html"), f"{x}: {name_of(results[x], {})}")
            for x in others
        ]
    yield Section("Other variables", folded if others else [])
    yield Section("Notes", bullets(notes_of(results) if "note" in results else ()))


def _of_search(found: xr.Dataset) -> Iterator[Section]:
    blocks = [figure(partial(plot_crossings, found), "the crossings")]
    blocks += [Block("table", table(found, format="html"))]
    effort = search_table(found).drop(columns=["value", "low", "high"])
    yield Section("Results", blocks + plain_table(effort, name="The trials and verdict of each"))
    yield Section("Power laws", bullets(power_laws_in_words(found)))
    yield Section("Notes", bullets(search_notes(found)))


def _of_tuning(results: xr.Dataset) -> list[Block]:
    if not (learners := tuned_learners(results)):
        return []
    how = (
        f"{name} was tuned for a {each['better']} mean {each['metric']}, on {each['runs']:,} runs "
        "that are not among those reported."
        for name, each in learners.items()
    )
    chosen = chosen_values(results)
    named = {dim: name_of(results[dim], results.attrs) for dim in chosen if dim in results.coords}
    chosen["chosen"] = chosen["chosen"].map(printed)
    for dim in named:
        chosen[dim] = chosen[dim].map(printed)
    values = plain_table(chosen.to_numpy(), [named.get(each, each) for each in chosen])
    return [*bullets([*how, *tuning_notes(results)]), *values]


def _of_answers(results: xr.Dataset, answers: dict[str, xr.Dataset]) -> Iterator[Section]:
    alone = results.sizes.get("learner", 1) == 1
    for answer in answers.values():
        heading = "What was found" if alone else f"What {answer.learner.item()} found"
        yield Section(heading, list(_of_answer(answer)))
    if "note" in results:
        done = bullets(notes_of(results) if not alone else _every_note(results))
        done = done or [Block("text", "Reading and preparing the series left nothing to note.")]
        yield Section("What was done to the data", done + _data_choices(results))


def _every_note(results: xr.Dataset) -> list[str]:
    return str(results.note_text.values[results.note.item()]).splitlines()


def _of_answer(result: xr.Dataset) -> Iterator[Block]:
    kind, answer = one_answer(result)
    for remark in kind.remarks(answer):
        yield from [Block("text", remark)] if isinstance(remark, str) else plain_table(remark)
    if (explained := Explained.of(answer)) is not None:
        yield Block("text", f"T{explained.verdict[1:]}.")
    yield figure(partial(plot_inferred, result), "what was found")

    ranking = kind.table(answer).dropna(axis="columns", how="all")
    caption = [meaning for name, meaning in _EVIDENCE.items() if name in ranking]
    if "weight" in ranking and not {"q_value", "probability"} & set(ranking):
        caption.append("These edges were not tested against chance.")
    if len(ranking) > _MOST_RANKED:
        caption.append(f"These are the first {_MOST_RANKED:,} of {len(ranking):,} rows.")
    yield from plain_table(ranking.iloc[:_MOST_RANKED], caption=" ".join(caption))

    numbers = (x for name, x in answer.items() if not x.ndim and name not in ("status", "note"))
    known = [(name_of(x, {}), float(x), "share" in x.attrs) for x in numbers if x.notnull()]
    yield from plain_table([x[:2] for x in known if x[2]], ["against the truth", "value"])
    recorded = [x[:2] for x in known if not x[2]]
    yield from plain_table(recorded, ["number", "value"], name="Numbers recorded on the way")


def _data_choices(results: xr.Dataset) -> list[Block]:
    values = _parameters(results)
    chosen = [(key, x) for key, x in values.items() if key.startswith("data.") and x != "[]"]
    return plain_table([each for each in chosen if each[0] != "data.type"], ["setting", "value"])


def _provenance(results: xr.Dataset) -> Iterator[Section]:
    """How the results came about."""
    attributes = results.attrs
    blocks = [Block("code", attributes["scenario"])] if attributes.get("scenario") else []
    if is_search(results):
        blocks.append(Block("code", f"netsim find SCENARIO {attributes['command']}"))
    if "settings" in attributes:
        searched = {attributes["along"]: "searched for"} if is_search(results) else {}
        rows = [("seed", attributes["seed"]), *(_parameters(results) | searched).items()]
        name = "Every setting, with the defaults" if blocks else ""
        blocks += plain_table(rows, ["setting", "value"], name=name)
    yield Section("Scenario" if attributes.get("scenario") else "Settings", blocks)

    def listed(name: str) -> list[tuple[str, str]]:
        return list(json.loads(attributes.get(name, "{}")).items())

    files = listed("data_files") + listed("plugin_files")
    yield Section("Files", plain_table(files, ["file", "SHA-256"]))
    yield Section("Versions", plain_table(listed("versions"), ["package", "version"]))


def _parameters(results: xr.Dataset) -> dict[str, str]:
    """By dotted key, the values that each parameter takes in the study."""
    if "settings" not in results.attrs:
        return {}
    settings = current_settings(results.attrs)
    slots = (each for point in settings["points"] for each in point.items())
    values: dict[str, dict[str, None]] = {}
    for slot, position in dict.fromkeys(each for each in slots if ".defaults." not in each[0]):
        component = settings["components"][position]
        for key, value in {"type": component["type"], **component["parameters"]}.items():
            if value is not None:
                values.setdefault(f"{slot}.{key}", {})[shown(_named(value))] = None
    return {
        key: ", ".join(x) if len(x) <= _MOST_VALUES else f"{len(x):,} values"
        for key, x in values.items()
    }


def _named(value: Any) -> Any:
    """A file or an object in memory by its name, in place of its hash."""
    if isinstance(value, dict) and "sha256" in value:
        return value.get("file") or f"{value['object']} in memory"
    return [_named(each) for each in value] if isinstance(value, list) else value

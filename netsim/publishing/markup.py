"""Writing labels, numbers and whole tables as LaTeX, Markdown or HTML. Text stays text in each."""

from __future__ import annotations

import base64
import html
import io
import itertools
import re
import unicodedata
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from netsim.drawing import Authored, check_mathematics

if TYPE_CHECKING:
    import pandas as pd


class Markup(ABC):
    spans = True
    """Whether a heading can stand over several columns."""

    def label(self, label: str) -> str:
        """A label on one line. Only an author's own has mathematics."""
        parts = label.parts() if isinstance(label, Authored) else [label]
        lines = (re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", each) for each in parts)
        return "".join(self.math(x) if at % 2 else self.text(x) for at, x in enumerate(lines))

    def number(self, number: str) -> str:
        """Digits as they are printed, such as ``-3·10⁶`` or ``[0.1, ∞]``."""
        return number

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def math(self, formula: str) -> str: ...

    @abstractmethod
    def cell(self, mean: str, beside: str, best: bool) -> str:
        """A number, with its interval in smaller type."""

    @abstractmethod
    def table(self, cells: pd.DataFrame, left: int, caption: str) -> str:
        """``cells`` are marked up already, and the first ``left`` columns name the rows.

        A column's heading has a level for each line of the header.
        """


_TEX_TEXT = {
    **{each: f"\\{each}" for each in "&%$#_{}"},
    # After the \\ that ends a row, LaTeX would take these for its options.
    **{each: f"{{{each}}}" for each in "[*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
}
_TEX_SYMBOLS = {
    **{"∞": "infty", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∈": "in", "√": "surd"},
    **{"ℓ": "ell", "·": "cdot", "×": "times", "±": "pm", "→": "to", "ς": "varsigma"},
    **{"λ": "lambda", "Λ": "Lambda"},  # Unicode spells it otherwise.
}
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = "₋₀₁₂₃₄₅₆₇₈₉"


def _tex_symbols(text: str) -> str:
    """pdfLaTeX reads accented letters, but no Greek ones and few signs."""

    def symbol(match: re.Match[str]) -> str:
        if match[0][0] in _RAISED + _LOWERED:
            digits = match[0].translate(str.maketrans(_RAISED + _LOWERED, 2 * "-0123456789"))
            return rf"\ensuremath{{{{}}{'^' if match[0][0] in _RAISED else '_'}{{{digits}}}}}"
        name = unicodedata.name(match[0], "").split()[-1].lower()
        name = _TEX_SYMBOLS.get(match[0], name.capitalize() if match[0].isupper() else name)
        return rf"\ensuremath{{\{name}}}"

    letters = f"α-ξπ-ωΓΔΘΞΠΣΥΦΨΩ{''.join(_TEX_SYMBOLS)}"
    return re.sub(f"[{_RAISED}]+|[{_LOWERED}]+|[{letters}]", symbol, text.replace("−", "-"))


class Latex(Markup):
    def text(self, text: str) -> str:
        escaped = "".join(_TEX_TEXT.get(each, each) for each in text)
        return _tex_symbols(re.sub("-(?=-)", "-{}", escaped))  # Two would make a dash.

    def math(self, formula: str) -> str:
        escaped = re.sub(r"(?<!\\)([%&#])", r"\\\1", formula)
        return f"${_tex_symbols(escaped)}$" if formula else ""

    def number(self, number: str) -> str:
        return f"${_tex_digits(number)}$"

    def cell(self, mean: str, beside: str, best: bool) -> str:
        shown = rf"{{\boldmath{self.number(mean)}}}" if best else self.number(mean)
        return rf"{shown} {{\scriptsize{self.number(beside)}}}" if beside else shown

    def table(self, cells: pd.DataFrame, left: int, caption: str) -> str:
        columns = "l" * left + "c" * (cells.shape[1] - left)
        options = {"column_format": columns, "hrules": True, "multicol_align": "c"}
        if cells.columns.nlevels == 1:  # Or pandas would print each heading as a tuple.
            cells = cells.set_axis(cells.columns.get_level_values(0), axis="columns")
        lines = cells.style.hide(axis="index").to_latex(**options).splitlines()
        body = lines.index(r"\midrule") + 1
        for row in reversed(range(1, len(cells)) if left > 1 else ()):
            if cells.iloc[row, 0]:
                lines.insert(body + row, r"\addlinespace")
        for level in reversed(range(cells.columns.nlevels - 1)):
            lines.insert(3 + level, _rules_under(cells.columns, level))
        head = [r"% Needs \usepackage{booktabs}.", r"\begin{table}", r"\centering"]
        head += [rf"\caption{{{caption}}}", r"\smallskip"] * bool(caption)
        return "\n".join([*head, *lines, r"\end{table}", ""])


def _tex_digits(number: str) -> str:
    plain = str.maketrans(_RAISED, "-0123456789")
    number = re.sub(f"[{_RAISED}]+", lambda power: f"^{{{power[0].translate(plain)}}}", number)
    return number.replace("·", r"{\cdot}").replace("∞", r"\infty").replace(" n=", r"\ n{=}")


def _rules_under(columns: pd.Index, level: int) -> str:
    """A short rule under each heading, as wide as the columns that it spans."""
    rules, last = [], 0
    for headings, spanned in itertools.groupby(each[: level + 1] for each in columns):
        first, last = last + 1, last + len(list(spanned))
        rules += [rf"\cmidrule(lr){{{first}-{last}}}"] * bool(headings[-1])
    return " ".join(rules)


class Markdown(Markup):
    """As GitHub and Jupyter read it."""

    spans = False

    def text(self, text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", text)

    def math(self, formula: str) -> str:
        # A bar would end the cell, and where mathematics isn't drawn a < would open a tag.
        for sign, name in ((r"\|", "Vert"), ("|", "vert"), ("<", "lt"), (">", "gt")):
            formula = formula.replace(sign, f"\\{name}{{}}")
        return f"${formula.strip()}$"

    def cell(self, mean: str, beside: str, best: bool) -> str:
        return f"{f'**{mean}**' if best else mean} {beside}".strip()

    def table(self, cells: pd.DataFrame, left: int, caption: str) -> str:
        headers = [", ".join(filter(None, each)) for each in cells.columns]
        rows = cells.to_markdown(index=False, headers=headers, disable_numparse=True)
        return f"{rows}\n\n{caption}\n"


class Html(Markup):
    def text(self, text: str) -> str:
        return html.escape(text)

    def math(self, formula: str) -> str:
        """As a picture, since a page with no network has nothing to typeset it with."""
        import matplotlib
        from matplotlib.font_manager import FontProperties
        from matplotlib.mathtext import math_to_image

        if not formula.strip():
            return ""
        check_mathematics("a label", f"${formula}$")
        picture, font = io.BytesIO(), FontProperties(size=11)
        with matplotlib.rc_context({"savefig.transparent": True, **REPEATABLE_SVG}):
            depth = math_to_image(f"${formula}$", picture, font, format="svg")
        source, lowered = svg_address(picture.getvalue()), f"vertical-align: {-depth:.1f}pt"
        return f'<img src="{source}" alt="{html.escape(formula)}" style="{lowered}">'

    def cell(self, mean: str, beside: str, best: bool) -> str:
        return f"{f'<strong>{mean}</strong>' if best else mean} <small>{beside}</small>"

    def table(self, cells: pd.DataFrame, left: int, caption: str) -> str:
        rows = cells.to_html(index=False, escape=False, border=0, justify="left")
        below = f'<p class="caption">{caption}</p>' if caption else ""
        return f'<div class="wide">{rows}</div>{below}'


REPEATABLE_SVG: Any = {"svg.fonttype": "path", "svg.hashsalt": "netsim"}
MARKUPS: dict[str, Markup] = {"latex": Latex(), "markdown": Markdown(), "html": Html()}


def svg_address(content: bytes) -> str:
    """An address that holds the picture itself. As an image, an SVG can run no script."""
    return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"

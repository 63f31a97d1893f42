"""A sheet of a workbook, as the text that it would be saved as."""

import csv
import io
import warnings
import zipfile
from typing import IO, Any

from netsim.errors import InputError, suggest
from netsim.readers.files import File, require_unpackable_archive
from netsim.readers.layout import Layout
from netsim.readers.notes import named, option, refusing
from netsim.readers.numbers import evident_decimal

Sheet = list[tuple[Any, ...]]

# "Strict" workbooks differ from the usual ones in their namespaces, which openpyxl doesn't know.
_STRICT = {
    b"purl.oclc.org/ooxml/spreadsheetml/": b"schemas.openxmlformats.org/spreadsheetml/2006/",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
    b' conformance="strict"': b"",
    b' dateCompatibility="0"': b"",
}


def sheet_text(file: File, layout: Layout) -> tuple[IO[str], Layout]:
    """The sheet with a line for each row, and the layout with its name and its separator."""
    sheets = _sheets(file)
    title = layout.variable or _only_table(sheets)
    if title not in sheets:
        raise InputError(f"it has no sheet {title!r}; {suggest(title, sheets)}")
    rows = sheets[title]
    typed = [cell for row in rows[:300] for cell in row if isinstance(cell, str)]
    decimal = layout.decimal or evident_decimal(typed[:2000]) or "."
    used = sorted({k for row in rows for k, cell in enumerate(row) if cell is not None})

    def written(cell: Any) -> Any:
        if isinstance(cell, float):
            return cell if decimal == "." else repr(cell).replace(".", ",")
        return cell.replace("\n", " ").replace("\r", "") if isinstance(cell, str) else cell

    text = io.StringIO()
    cells = ([written(row[k]) if k < len(row) else None for k in used] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(cells)
    text.seek(0)
    return text, layout.filled(variable=title, separator=",", decimal=decimal)


def _only_table(sheets: dict[str, Sheet]) -> str:
    sizes = {
        title: sum(isinstance(cell, int | float) for row in rows[:300] for cell in row)
        for title, rows in sheets.items()
    }
    if len(tables := [title for title, size in sizes.items() if size >= 10]) > 1:
        raise InputError(
            f"it has tables on the sheets {named(tables)}; name one as variable: "
            f"{option('variable')}"
        )
    return max(sheets, key=lambda title: (title in tables, len(sheets[title])), default="")


def _sheets(file: File) -> dict[str, Sheet]:
    import openpyxl

    errors = zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError
    advice = f"save it again as .xlsx, or if it is text, give {option('format', 'csv')}"
    with (
        file.open() as stream,
        warnings.catch_warnings(action="ignore", category=UserWarning),  # Of styles and extensions.
        refusing(errors, f"it is not an Excel workbook, or is damaged; {advice}"),
    ):
        require_unpackable_archive(stream)
        book = openpyxl.load_workbook(_transitional(stream), read_only=True, data_only=True)
        for each in book.worksheets:
            each.reset_dimensions()  # Some programs state a wrong size.
        return {each.title: list(each.values) for each in book.worksheets}


def _transitional(stream: IO[bytes]) -> IO[bytes]:
    with zipfile.ZipFile(stream) as archive:
        books = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        if not any(b"purl.oclc.org/ooxml" in archive.read(name) for name in books):
            return stream
        with zipfile.ZipFile(usual := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                content = archive.read(name)
                for strict, transitional in _STRICT.items():
                    content = content.replace(strict, transitional)
                copy.writestr(name, content)
    return usual

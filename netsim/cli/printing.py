"""Results go to standard output, and everything else to standard error. Text is never markup."""

import sys
from collections.abc import Collection, Sequence


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def print_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], right: Collection[int] = ()
) -> None:
    """Print aligned columns, those at the positions ``right`` to the right. Nothing is cut."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, ["-" * width for width in widths], *rows):
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (
            gap + cell if index in right else cell + gap
            for index, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        print("  ".join(cells).rstrip())

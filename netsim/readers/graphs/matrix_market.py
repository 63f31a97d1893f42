"""Matrix Market files, where entry ``i j`` is an edge from node ``i`` to node ``j``."""

import io
import re

import numpy as np
from scipy import sparse

from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.readers.formats import MATRIX_MARKET_BANNER
from netsim.readers.graphs.edge_records import EdgeRecords
from netsim.readers.notes import refusing

_NUMERALS = b"0123456789+-.eE \t\n"


def read_matrix_market(text: str) -> EdgeRecords:
    """Read a square matrix, sparse or dense. Its nodes are labelled from 1."""
    from scipy.io import mminfo, mmread

    if not (head := MATRIX_MARKET_BANNER.match(text)):
        raise InputError("a Matrix Market file must begin with %%MatrixMarket")
    words = head[1].lower().split()
    if len(words) != 4 or words[2] == "complex":
        raise InputError(
            "its banner must be like '%%MatrixMarket matrix coordinate real general', "
            f"with real, integer or pattern entries, got {head[1].strip()!r}"
        )
    _, layout, field, symmetry = words
    # Read as general, a stored triangle stays one record an edge; as real, 0.5 is not cut to 0.
    triangle = layout == "coordinate" and symmetry == "symmetric"
    banner = (
        f"%%MatrixMarket matrix {layout} {field.replace('integer', 'real')} "
        f"{'general' if triangle else symmetry}"
    )
    skipped = head[0].count("\n")
    content = (banner + "\n%" * skipped).encode() + _entries(text[head.end() :], skipped)
    with refusing((ValueError, OverflowError), "this is not valid Matrix Market: {}"):
        rows, columns, entries, *_ = mminfo(io.BytesIO(content))
        if rows != columns:
            raise InputError(f"an adjacency matrix must be square, got {rows} × {columns}")
        require_memory(32 * rows + 24 * entries, f"{rows:,} nodes and {entries:,} entries")
        matrix = sparse.coo_array(mmread(io.BytesIO(content), spmatrix=False))
    weights = None if field == "pattern" else matrix.data
    one_way = symmetry != "symmetric"
    return EdgeRecords(np.arange(1, rows + 1), matrix.row, matrix.col, weights, one_way)


def _entries(body: str, skipped: int) -> bytes:
    """The lines after the banner, checked since scipy would read ``0,5`` or ``1D3`` in part."""
    if "%" in body:
        body = re.sub(r"%.*", "", body)
    content = body.encode()
    if content.translate(None, _NUMERALS):
        line = re.search(rf"(?m)^.*[^{re.escape(_NUMERALS.decode())}].*", body)
        assert line is not None
        number = skipped + body.count("\n", 0, line.start()) + 1
        raise InputError(f"line {number} must hold only numbers and spaces, got {line[0][:60]!r}")
    return content + b"\n"

"""Finding a file's format, from its first bytes and its suffix."""

import re
from collections.abc import Collection

from netsim.errors import InputError, suggest
from netsim.readers.files import File
from netsim.readers.layout import Layout
from netsim.readers.notes import option

GML_START = re.compile(r'(?m)^[ \t]*(Creator ".*"\s*)?graph\s*\[')
# Network Repository writes one % where the standard has two.
MATRIX_MARKET_BANNER = re.compile(r"(?i)\A\s*%+ *MatrixMarket\b(.*)(?:\s*%.*)*")

# The formats that netsim reads go by the names that the option takes. The others are listed so
# that they are refused by name, and never taken for a table with odd labels.
_BY_SUFFIX = {
    "xlsx": ".xlsx .xlsm",
    "netcdf": ".nc .nc4 .cdf .netcdf",
    "npy": ".npy",
    "npz": ".npz",
    "mat": ".mat",
    "parquet": ".parquet .pq",
    "stata": ".dta",
    "an old or binary Excel workbook": ".xlsb",
    "an OpenDocument spreadsheet": ".ods",
    "a Feather file": ".feather .arrow",
    "a pickle": ".pkl .pickle .gpickle",
    "an R data file": ".rds .rda .rdata",
    "a SAS file": ".sas7bdat .xpt",
    "an EDF recording": ".edf .bdf",
    "a tar archive": ".tar .tgz",
    "an adjacency list": ".adjlist",
    "a SIF file": ".sif",
    "an LGL file": ".lgl",
    "a METIS file": ".metis",
    "a graph6 file": ".g6 .s6",
    "a TGF file": ".tgf",
    "a Harwell-Boeing file": ".rb .hb .rua .rsa",
    "a graph-tool file": ".gt",
}
_BY_FIRST_BYTES = {
    "npy": rb"\x93NUMPY",
    "mat": rb"MATLAB \d",
    "netcdf": rb"CDF[\x01\x02\x05]",
    "parquet": rb"PAR1\x15",
    "stata": rb"<stata_dta>",
    "an HDF5 file": rb"\x89HDF",
    "an old or binary Excel workbook": rb"\xd0\xcf\x11\xe0",
    "an SPSS file": rb"\$FL[23]",
    "an SQLite database": rb"SQLite format",
    "a PDF file": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a zip archive whose name lacks .zip": rb"PK\x03\x04",
    "a gzip file whose name lacks .gz": rb"\x1f\x8b",
    "an archive other than .gz or .zip": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a",
}
_BY_TEXT: dict[str, str | re.Pattern[str]] = {
    "mtx": MATRIX_MARKET_BANNER,
    "graphml": r"(?s)\A\s*(<[?!].*)?<(\w+:)?graphml\b",
    "gexf": r"(?s)\A\s*(<[?!].*)?<(\w+:)?gexf\b",
    "a web page": r"(?i)\A\s*<(!doctype html|html)",
    "XML other than GraphML or GEXF": r"\A\s*<\?xml",
    "json": r'\A\s*(\{\s*"|\[\s*[\[{])',
    "a DOT file": r"(?m)^\s*(strict\s+)?(di)?graph\b.*\{",
    "a DIMACS file": r"(?m)^p\s+[a-z]+\s+\d+\s+\d+\s*$",
    "a UCINET DL file": r"(?i)\A\s*dl[\s,]+(n[rcm]?\s*[=\s]\s*\d|format\b)",
    "a GDF file": r"(?i)\A\s*nodedef>",
    "a VNA file": r"(?i)\A\s*\*(node|tie) (data|properties)",
    "an NWB file": r"(?im)^\*nodes\b",
    "a LEDA file": r"(?m)^LEDA\.GRAPH",
    "a Tulip file": r"\A\s*\(tlp\b",
    "a Git LFS pointer": r"\Aversion https://git-lfs",
    "gml": GML_START,
    "pajek": r"(?im)^\s*\*vertices\b",
}
_SPELLINGS = {"tsv": "csv", "txt": "csv", "text": "csv", "nc": "netcdf", "dta": "stata"}
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]|\x00{4}")


def find_format(file: File, layout: Layout, accepted: Collection[str], what: str) -> str:
    """One of the ``accepted`` formats, in which netsim reads ``what``; or a refusal."""
    if layout.format is not None:
        given = layout.format.lower().lstrip(".")
        if (given := _SPELLINGS.get(given, given)) not in accepted:
            raise InputError(f"{option('format')} cannot be {given!r}; {suggest(given, accepted)}")
        return given
    if (found := recognized(file, layout)) not in accepted:
        raise foreign(found if " " in found else f"a file in the format {found}", what, accepted)
    return found


def foreign(found: str, what: str, accepted: Collection[str]) -> InputError:
    return InputError(
        f"this is {found}, from which netsim reads no {what}; convert it, or if it is one of "
        f"{', '.join(accepted)}, say which with {option('format')}"
    )


def recognized(file: File, layout: Layout) -> str:
    """The format's name, or else words for it. Any other text is ``csv``."""
    with file.open() as stream:
        start = stream.read(20_000)
    if not start:
        raise InputError("the file is empty")
    for name, suffixes in _BY_SUFFIX.items():
        if file.suffix in suffixes.split():
            return name
    for name, pattern in _BY_FIRST_BYTES.items():
        if re.match(pattern, start):
            return name
    if file.suffix in (".graphml", ".gexf") and not layout.encoding:
        start = start.replace(b"\0", b"").lstrip(b"\xff\xfe")  # XML declares its own encoding.
    wide = layout.encoding or start.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not wide and len(_CONTROL_BYTES.findall(start)) > len(start) / 200:
        return "a binary file"
    head = start.decode(layout.encoding or "utf-8", "ignore").lstrip("\ufeff").replace("\r", "\n")
    found = (name for name, pattern in _BY_TEXT.items() if re.search(pattern, head))
    by_suffix = file.suffix in (".gml", ".graphml", ".gexf", ".json")
    return next(found, file.suffix[1:] if by_suffix else "csv")

"""Opening files: packing, encodings, limits and formats."""

import gzip
import warnings
import zipfile

import numpy as np
import pytest
from scipy.io import savemat

from netsim import InputError, NetsimWarning, read_graph, read_series
from netsim.readers import files
from netsim.readers.delimited import find_separator
from netsim.readers.once import read_once

TABLE = "é,b\r\n1.5,2.5\r3.5,0.5\n"
READ = {"é": [1.5, 3.5], "b": [2.5, 0.5]}


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_text_is_the_same_however_it_is_packed(tmp_path):
    content = TABLE.encode("utf-8-sig")
    (tmp_path / "a.csv").write_bytes(content)
    (tmp_path / "a.CSV.GZ").write_bytes(gzip.compress(content))
    zipped(tmp_path / "a.zip", **{"folder/a.csv": content, "__MACOSX/folder/._a.csv": "x"})
    for path in tmp_path.iterdir():
        assert read_series(path).to_dict("list") == READ


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "mac-roman"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_bytes(TABLE.encode(encoding))
    for read in (read_series, read_graph):
        with pytest.raises(InputError, match=r"^a.csv: it is not UTF-8 text.*--encoding"):
            read(path)
    assert read_series(path, encoding=encoding).to_dict("list") == READ
    path.write_bytes("Zoë,Bo\nBo,Cy\n".encode(encoding))
    assert read_graph(path, encoding=encoding).labels.tolist() == ["Zoë", "Bo", "Cy"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.gz", b"plain", "cannot be read"),
        ("a.gz", gzip.compress(b"a,b\n" * 99)[:-9], "cannot be read"),
        ("a.zip", b"plain", "cannot be read"),
        ("a.dat", np.random.default_rng(0).normal(size=99).tobytes(), "a binary file"),
        ("a.csv", b"\xd0\xcf\x11\xe0" + bytes(99), "old or binary Excel"),
        ("a.h5", b"\x89HDF\r\n", "HDF5"),
        ("a.csv", gzip.compress(b"a,b\n"), "lacks .gz"),
        ("a.rds", b"X\n", "an R data file"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_binary_file_is_never_told_to_be_text(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    for read in (read_series, read_graph):
        with pytest.raises(InputError, match=f"^{name}: .*{cause}") as refusal:
            read(tmp_path / name)
        assert "UTF-8" not in str(refusal.value)


def test_the_format_may_be_named(tmp_path):
    (path := tmp_path / "a.xlsx").write_text(TABLE)
    with pytest.raises(InputError, match="--format csv"):
        read_series(path)
    assert read_series(path, format="csv").to_dict("list") == READ


def test_one_file_of_an_archive_must_be_named(tmp_path):
    path = zipped(tmp_path / "a.zip", **{"x/a.csv": TABLE, "b.csv": ""})
    with pytest.raises(InputError, match=r"2 files \(x/a.csv, b.csv\).*--variable"):
        read_series(path)
    assert read_series(path, variable="a.csv").to_dict("list") == READ


@pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")
def test_what_unpacks_beyond_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "UNPACKED_LIMIT", 100_000)
    content = b"1 2\n" * 100_000
    zipped(tmp_path / "a.zip", a=content)
    zipped(tmp_path / "a.xlsx", a=content)
    (tmp_path / "a.gz").write_bytes(gzip.compress(content))
    (tmp_path / "understated.gz").write_bytes(gzip.compress(content) + gzip.compress(b"1 2\n"))
    np.savez_compressed(tmp_path / "a.npz", y=np.zeros((200, 200)))
    savemat(tmp_path / "a.mat", {"y": np.zeros((200, 200))}, do_compression=True)
    for path in tmp_path.iterdir():
        for read in (read_series, read_graph)[: 1 if path.suffix == ".xlsx" else 2]:
            with pytest.raises(InputError, match="the limit for a compressed file"):
                read(path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seperator": ";"}, "did you mean 'separator'"),
        ({"separator": "::"}, "one character"),
        ({"decimal": ";"}, "decimal must be"),
        ({"header": 0}, "counted from 1"),
        ({"header": 9}, "below line 9"),
        ({"header": 2, "skip": 1}, "cannot be 1"),
        ({"encoding": "base64"}, "a text encoding"),
        ({"format": "cvs"}, "did you mean 'csv'"),
        ({"time": "when"}, "names no column: 'when'"),
        ({"time": "b", "date_format": "dmy"}, "day-first"),
        ({"transpose": "yes"}, "true or false"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, options, cause):
    (path := tmp_path / "a.csv").write_text(TABLE)
    with pytest.raises(InputError, match=cause):
        read_series(path, **options)


@pytest.mark.parametrize(
    ("lines", "separator"),
    [
        (["A title; 2020", "a,b", "1,2"], ","),
        (["a;0,5", "b;1,5"], ";"),
        (['"a;b",c', '"d;e",f'], ","),
        (["a b", "c d"], " "),
        ([], " "),
    ],
)
def test_find_separator(lines, separator):
    assert find_separator(lines) == separator


def test_a_file_is_parsed_once_until_it_changes_and_always_warns(tmp_path):
    parsed = []

    @read_once
    def reader(path, upper=False):
        parsed.append(path)
        warnings.warn("mind this", NetsimWarning, stacklevel=1)
        return path.read_text().upper() if upper else path.read_text()

    (path := tmp_path / "a").write_text("old")
    with pytest.warns(NetsimWarning) as caught:
        assert [reader(path), reader(str(path)), reader(path, upper=True)] == ["old", "old", "OLD"]
        path.write_text("newer")
        assert reader(path) == "newer"
    assert (len(parsed), len(caught)) == (3, 4)
    with pytest.raises(InputError, match="there is no file"):
        reader(tmp_path / "absent")
    with pytest.raises(InputError, match="is a folder"):
        reader(tmp_path)

import gzip
import warnings
import zipfile

import pytest

from netsim import InputError, NetsimWarning
from netsim.readers.once import read_once
from netsim.readers.text import content_suffix, find_separator, read_text


def test_text_is_the_same_however_it_is_packed(tmp_path):
    content = "\ufeffé\r\nb\rc\n".encode()
    (tmp_path / "a.csv").write_bytes(content)
    (tmp_path / "a.CSV.GZ").write_bytes(gzip.compress(content))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("folder/a.csv", content)
        archive.writestr("__MACOSX/folder/._a.csv", "x")
    for path in tmp_path.iterdir():
        assert (read_text(path), content_suffix(path)) == ("é\nb\nc\n", ".csv")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "é".encode("latin-1"), "not UTF-8"),
        ("a.csv", "a,b".encode("utf-16-le"), "not UTF-8"),
        ("a.gz", b"plain", "cannot be read"),
        ("a.gz", gzip.compress(b"a,b\n" * 99)[:-9], "cannot be read"),
        ("a.zip", b"plain", "cannot be read"),
    ],
    ids=["latin-1", "utf-16", "not gzip", "cut short", "not zip"],
)
def test_unreadable_files(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"^{name} .*{cause}"):
        read_text(tmp_path / name)


def test_an_archive_of_several_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("nodes.csv", "")
        archive.writestr("edges.csv", "")
    with pytest.raises(InputError, match=r"2 files \(nodes.csv, edges.csv\)"):
        read_text(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("lines", "separator"),
    [
        (["A title; 2020", "a,b", "1,2"], ","),
        (["a;0,5", "b;1,5"], ";"),
        (['"a;b",c', '"d;e",f'], ","),
        (["a b", "c d"], None),
        ([], None),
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

"""A seed's numbers stay the same for as long as the version in a trial's identity does.

The stored numbers of everything that the first release had were made by that release, but
for those of ``blend`` on series with gaps, whose errors that release had wrong.
"""

import pytest

from tests.plugins.numerics.store import digest, is_same, load, subjects

SUBJECTS, STORED = subjects(), load()
ADD = "run `python -m tests.plugins.numerics`"


@pytest.mark.parametrize("name", SUBJECTS)
def test_the_numbers_are_those_stored_for_this_version(name):
    version, cases = SUBJECTS[name]
    entry = STORED.get(name, {})
    assert entry.get("numerics") == version, f"{name} has no numbers of version {version}: {ADD}"
    found = {case: digest(arrays) for case, arrays in cases().items()}
    assert found, f"{name} refused every case: give it settings in numerics/built_ins.py"
    changed = [
        case for case, kept in entry["cases"].items() if not is_same(found.get(case, {}), kept)
    ]
    where = "NUMERICS in netsim/results/identity.py" if name == "framework" else "its `numerics`"
    assert not changed, (
        f"the numbers of {name} have changed, in {changed}. If that is meant, raise {where}, so "
        f"that stored trials are not mixed with new ones; say so in the changelog; and {ADD}"
    )
    assert not (new := found.keys() - entry["cases"].keys()), f"{name} has new cases {new}: {ADD}"


def test_nothing_is_stored_for_a_built_in_that_has_gone():
    assert STORED.keys() <= SUBJECTS.keys()


@pytest.mark.parametrize("changed", [[1, 2, 3.001], [2, 1, 3], [1, 2], [1, 2, float("nan")]])
def test_a_small_change_or_another_order_shows(changed):
    stored = digest({"values": [1, 2, 3]})
    assert is_same(digest({"values": [1, 2, 3 + 1e-9]}), stored)
    assert not is_same(digest({"values": changed}), stored)

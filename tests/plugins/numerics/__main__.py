"""Store the numbers of what has none yet: ``python -m tests.plugins.numerics``.

Run it after adding a built-in or a mode, or after raising a version. It never changes a stored
number of the same version. Numbers that a new version leaves the same are carried over.
"""

from tests.plugins.numerics.store import FILE, digest, is_same, load, save, subjects

stored = load()
for name, subject in subjects().items():
    old = stored.get(name, {"numerics": subject.version, "cases": {}})
    raised, cases = old["numerics"] != subject.version, old["cases"]
    found = {case: digest(arrays) for case, arrays in subject.cases().items()}
    if raised:
        cases = {case: kept for case, kept in cases.items() if is_same(found.get(case, {}), kept)}
    if added := [case for case in found if case not in cases]:
        print(f"{name}, numerics {subject.version}: added {', '.join(added)}")
    stored[name] = {"numerics": subject.version, "cases": found | cases}
save(stored)
print(f"Saved {FILE.name}.")

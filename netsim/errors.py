"""The errors and the warning that netsim and its components raise."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """What the user gave cannot be used. The message names the cause, and needs no traceback.

    >>> netsim.component("policy", "uniform", rho=2)
    Traceback (most recent call last):
    netsim.errors.InputError: policy.rho must be below 1, got 2
    """


class Declined(InputError):
    """A learner gives no answer, because the data contradict its assumptions.

    In a study this is a finding and not a failure: the trial's status is ``declined``.

    >>> raise netsim.Declined("this method assumes an undirected graph")
    Traceback (most recent call last):
    netsim.errors.Declined: this method assumes an undirected graph
    """


class NetsimWarning(UserWarning):
    """Something that the reader of a result should know. In a trial, it is stored as a note.

    >>> import warnings
    >>> warnings.warn("the fit did not converge", netsim.NetsimWarning, stacklevel=1)
    """


def suggest(found: str, accepted: Iterable[str]) -> str:
    """End a message with the name that was probably meant, or else with all that are accepted.

    >>> netsim.suggest("haet", ["heat", "resolvent"])
    "did you mean 'heat'?"
    """
    names = list(accepted)
    by_lower_case = {name.lower(): name for name in names}
    if close := get_close_matches(found.lower(), by_lower_case, n=1):
        return f"did you mean {by_lower_case[close[0]]!r}?"
    return f"accepted: {', '.join(names)}" if names else "none is accepted"

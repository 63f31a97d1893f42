"""A key of a scenario as JSON Schema, however it is reached: by tables, by dots, or by both."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs

from netsim.components.schema import Schema, any_of, literal

NAME, INDEX, REST = "[^.]+", "[0-9]+", ".+"
"""Keys that are patterns: for any name, for a place in a list, and for anything from here on."""


@attrs.define(eq=False)
class Place:
    """A key of a scenario. Its value is ``plain``, or else a table of its ``children``."""

    name: str
    doc: str = ""
    plain: Schema | None = None
    children: dict[str, Place] = attrs.Factory(dict)
    by_type: list[Schema] = attrs.Factory(list)
    """What more holds of a component's table, once its type is known."""
    free: Schema | None = None
    """The value of any other key with no dot, which is a variable for formulas."""
    offers_dots: bool = False
    """Whether dotted keys are usual here, so that an editor should offer them."""

    rest: Schema | bool = False
    """The value of a key that is none of these."""
    accepts: str = attrs.Factory(lambda self: repr(self.plain), takes_self=True)
    """The same text for all places whose plain values are alike."""

    @property
    def reference(self) -> Schema:
        return {"$ref": f"#/definitions/{self.name}"}

    def patterns(self, above: tuple[Place, ...] = ()) -> Iterator[tuple[str, Place]]:
        """A pattern for each dotted key that leads down from here, and where it leads."""
        again = "|".join(key for key, child in self.children.items() if child is self)
        start = rf"(({again})\.)*" if again else ""
        alike: dict[Any, list[str]] = {}  # Keys that accept the same share a pattern.
        for key, child in self.children.items():
            alike.setdefault(child if child.children else child.accepts, []).append(key)
        for keys in alike.values():
            either = "|".join(x if x in (NAME, INDEX, REST) else literal(x) for x in keys)
            step, child = f"{start}({either})", self.children[keys[0]]
            yield step, child
            if child in above:
                yield rf"{step}\.{REST}", ANYTHING
            elif child is not self:
                yield from ((rf"{step}\.{x}", end) for x, end in child.patterns((*above, self)))

    def keys(self, above: tuple[Place, ...] = ()) -> Iterator[tuple[str, Place]]:
        """Those of the dotted keys that can be spelled out, leaving out nested components."""
        for key, child in self.children.items():
            if key not in (NAME, INDEX, REST):
                yield key, child
                if child not in (*above, self):
                    yield from ((f"{key}.{x}", end) for x, end in child.keys((*above, self)))

    def schema(self) -> Schema:
        about = {"description": self.doc} if self.doc else {}
        if not self.children:
            return (self.plain or {}) | about
        named = {key: x for key, x in self.keys() if self.offers_dots or "." not in key}
        patterns = {f"^{key}$": each.reference for key, each in self.patterns()}
        if self.free:
            patterns[f"^(?!({'|'.join(self.children)})$){NAME}$"] = self.free
        table = {
            "properties": {key: each.reference for key, each in named.items()},
            "patternProperties": patterns,
            "additionalProperties": self.rest,
        } | ({"allOf": self.by_type} if self.by_type else {})
        # The table's keywords stand outside the choice, so that an editor points at a wrong key.
        forms = [{"type": "object"}] if self.plain is None else [self.plain, {"type": "object"}]
        return any_of(forms) | table | about


ANYTHING = Place("anything", plain={})

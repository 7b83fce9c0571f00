"""One symbol's productions, and what can be said of them alone. It outlives edits to other symbols."""

from collections.abc import Set

from grammarc.cfg import properties
from grammarc.cfg.grammar import Production

Steps = dict[str, tuple[Production, int]]  # one symbol's part of a Relation


class Definition:
    __slots__ = ("_empty", "_steps", "dead", "ends", "live", "uses", "vanishes")

    def __init__(self, live: list[Production], dead: list[Production]) -> None:
        self.live, self.dead = live, dead  # the dead ones have weight 0
        self.uses = {symbol: None for rule in live + dead for symbol in rule.rhs if isinstance(symbol, str)}
        self.ends = any(str not in map(type, rule.rhs) for rule in live)  # whether some rule has no nonterminal
        self.vanishes = not all(rule.rhs for rule in live)  # whether some rule is empty
        self._empty: Set[str] | None = None
        self._steps: tuple[Steps, Steps] = ({}, {})

    def steps(self, empty: Set[str]) -> tuple[Steps, Steps]:
        """The symbol's left corners and its units, given the symbols that can be empty."""
        if self.uses and self._empty != (own := empty and self.uses.keys() & empty):
            corners, units = properties.left_corners(self.live, own), properties.units(self.live, own)
            self._empty, self._steps = own, (next(iter(corners.values()), {}), next(iter(units.values()), {}))
        return self._steps

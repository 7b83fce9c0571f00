"""Each symbol's shortest sentence, by Knuth's form of Dijkstra's method."""

import heapq
from collections.abc import Iterator, Sequence

from grammarc.cfg.grammar import Production


def shortest(rules: Sequence[Production]) -> Iterator[tuple[int, Production]]:
    """Lazily and shortest first: each symbol's least length, and a rule that leads to it without a cycle."""
    lengths, waiting = [len(rule.rhs) for rule in rules], [0] * len(rules)
    users: dict[str, list[int]] = {}
    for number, rule in enumerate(rules):
        for symbol in rule.rhs:
            if isinstance(symbol, str):
                users.setdefault(symbol, []).append(number)
                waiting[number] += 1
    heap = sorted((length, number) for number, length in enumerate(lengths) if not waiting[number])
    done = set()
    while heap:
        length, number = heapq.heappop(heap)
        if (lhs := rules[number].lhs) not in done:
            done.add(lhs)
            yield length, rules[number]
            for user in users.get(lhs, ()):
                lengths[user] += length - 1  # the symbol had counted as one token
                waiting[user] -= 1
                if not waiting[user]:
                    heapq.heappush(heap, (lengths[user], user))

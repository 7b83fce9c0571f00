"""Dependencies, which a sentence holds as two columns. A head counts from 1, and the root's is 0."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

HEAD, DEPREL = COLUMNS = ("head", "deprel")
UNSPECIFIED = "dep"
# What templates can name: the steps from a token to a dependent, and what the parser knows of a token.
STEPS = ("left", "right", "left2", "right2")
KNOWN = ("deprel", "lefts", "rights", "relations", "distance")

_OBJECTS = ("obj", "dobj")
_PASSIVE_SUBJECTS = ("nsubj:pass", "nsubjpass")
_NAME_PARTS = ("compound", "flat", "fixed", "prt")


class Triple(NamedTuple):
    subject: str
    verb: str
    object: str


def heads_of(columns: Mapping[str, Sequence[str]]) -> list[int] | None:
    """None unless every token has the root or another token as its head."""
    cells = columns.get(HEAD)
    if not cells:
        return None
    numbers = {str(number): number for number in range(len(cells) + 1)}
    heads = [numbers.get(cell, token) for token, cell in enumerate(cells, 1)]
    return None if any(head == token for token, head in enumerate(heads, 1)) else heads


def dependents_of(heads: Sequence[int]) -> list[list[int]]:
    """Those of the root, and then of each token."""
    found: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for token, head in enumerate(heads, 1):
        found[head].append(token)
    return found


def projective_order(heads: Sequence[int]) -> list[int]:
    """The tokens in an order in which no arcs cross, without any that a cycle cuts off from the root."""
    dependents, order = dependents_of(heads), []
    waiting = dependents[0][::-1]
    while waiting:
        if (token := waiting.pop()) < 0:
            order.append(-token)
        else:
            waiting += sorted([-token, *dependents[token]], key=abs, reverse=True)
    return order


def triples(columns: Mapping[str, Sequence[str]]) -> list[Triple]:
    """Who does what to whom, by the relations of Universal Dependencies, in the order of the verbs."""
    if (heads := heads_of(columns)) is None or DEPREL not in columns:
        return []
    words, labels, dependents = ["", *columns["word"]], ["", *columns[DEPREL]], dependents_of(heads)

    def having(token: int, *wanted: str) -> list[int]:
        return [each for each in dependents[token] if labels[each] in wanted]

    def family(token: int, *kinds: str) -> list[int]:
        found = [token]
        for each in found:
            found += [other for other in dependents[each] if labels[other].partition(":")[0] in kinds]
        return sorted(found)

    def phrase(token: int) -> str:
        return " ".join(words[each] for each in family(token, *_NAME_PARTS))

    def phrases(tokens: list[int]) -> list[str]:
        return [phrase(each) for token in tokens for each in family(token, "conj")]

    found: dict[int, list[Triple]] = {}
    subjects: dict[int, list[int]] = {}
    for verb in (downwards := [0]):
        downwards += dependents[verb]
        own = having(verb, "nsubj", *_PASSIVE_SUBJECTS)
        subjects[verb] = own or (subjects[heads[verb - 1]] if labels[verb] == "conj" else [])
        doers, objects = subjects[verb], having(verb, *_OBJECTS)
        if agents := having(verb, "obl:agent", "agent"):
            doers, objects = agents, subjects[verb]
        elif having(verb, "aux:pass", "auxpass", *_PASSIVE_SUBJECTS):
            continue
        if verb and doers and objects:
            found[verb] = [Triple(a, phrase(verb), b) for a in phrases(doers) for b in phrases(objects)]
    return [triple for verb in sorted(found) for triple in found[verb]]

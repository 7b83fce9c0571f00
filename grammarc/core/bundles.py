"""Feature bundles and their unification.

A bundle is kept as one string, so that it is quick to hash and easy to store. Its tokens are `[`, `]`, a
feature's name, and the values `=atom`, `?variable` and `^n`, which is the very bundle that opened nth.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from grammarc.core import limits

SEPARATOR = "\x1f"
EMPTY = f"[{SEPARATOR}]"
NAME, SLASH = "*name", "*slash"  # `S/NP` is S with a SLASH whose NAME is NP
Path = tuple[str, ...]
_CACHED = 1 << 17


class TooDeep(Exception):
    """A bundle holds itself, or nests past the limit. The argument is the path that does."""


class _Node:
    """An atom, a bundle or, with neither, a variable."""

    __slots__ = ("atom", "features", "same")

    def __init__(self, atom: str = "", features: "dict[str, _Node] | None" = None) -> None:
        self.atom, self.features = atom, features
        self.same: _Node | None = None

    def resolved(self) -> "_Node":
        node = self
        while node.same:
            node = node.same
        return node


def _load(bundle: str, variables: dict[str, _Node]) -> dict[str, _Node]:
    tokens = iter(bundle.split(SEPARATOR)[1:])
    top: dict[str, _Node] = {}
    opened, stack = [_Node("", top)], [top]
    for feature in tokens:
        if feature == "]":
            stack.pop()
        elif (value := next(tokens, "")) == "[":
            inner: dict[str, _Node] = {}
            opened.append(_Node("", inner))
            stack[-1][feature] = opened[-1]
            stack.append(inner)
        elif value[0] == "?":
            stack[-1][feature] = variables.setdefault(value[1:], _Node())
        else:
            stack[-1][feature] = _Node(value) if value[0] == "=" else opened[int(value[1:])]
    return top


def _dump(top: dict[str, _Node]) -> str:
    """The one spelling of all bundles that differ only in the order of features and the names of variables."""
    tokens = ["["]
    variables: dict[_Node, int] = {}
    opened: dict[_Node, int] = {}
    above: dict[_Node, str] = {}
    stack = [iter(sorted(top.items()))]
    while stack:
        for feature, value in stack[-1]:
            node = value.resolved()
            if node.features is None:
                tokens += feature, node.atom or f"?{variables.setdefault(node, len(variables))}"
            elif node in above or len(above) >= limits.FEATURE_DEPTH:
                raise TooDeep((*above.values(), feature))
            elif node in opened:
                tokens += feature, f"^{opened[node]}"
            else:
                tokens += feature, "["
                opened[node], above[node] = len(opened) + 1, feature
                stack.append(iter(sorted(node.features.items())))
                break
        else:
            tokens.append("]")
            stack.pop()
            if above:
                above.popitem()
    return SEPARATOR.join(tokens)


def _unify(first: dict[str, _Node], second: dict[str, _Node]) -> bool:
    """Leaves the result in `first`."""
    pairs = [(_Node("", first), _Node("", second))]
    while pairs:
        a, b = pairs.pop()
        a, b = a.resolved(), b.resolved()
        if a is b:
            continue
        if b.features is None and not b.atom:
            b.same = a
        elif a.features is None and not a.atom:
            a.same = b
        elif a.features is None or b.features is None:
            if a.atom != b.atom:
                return False
        elif (SLASH in a.features) != (SLASH in b.features):  # no slash is not an unspecified one
            return False
        else:
            b.same = a
            pairs += [(a.features.setdefault(feature, value), value) for feature, value in b.features.items()]
    return True


@lru_cache(_CACHED)
def match(pattern: str, bundle: str) -> str | None:
    """What the pattern's variables become, as a bundle with a feature for each. None if the two clash."""
    variables: dict[str, _Node] = {}
    return _dump(variables) if _unify(_load(pattern, variables), _load(bundle, {})) else None


def fits(pattern: str, bundle: str) -> bool:
    """Unlike `match`, it is content with a result that holds itself."""
    return _unify(_load(pattern, {}), _load(bundle, {}))


@lru_cache(_CACHED)
def join(first: str, second: str, kept: frozenset[str]) -> str | None:
    """The unification of two bundles, with only the kept features. None if they clash."""
    joined = _load(first, {})
    return _dump({name: joined[name] for name in joined.keys() & kept}) if _unify(joined, _load(second, {})) else None


@lru_cache(_CACHED)
def fill(pattern: str, bindings: str) -> str:
    """The pattern with the values that `match` and `join` found for its variables."""
    return _dump(_load(pattern, _load(bindings, {})))


def passing(names: Iterable[str]) -> str:
    """A pattern with a feature for each of these variables."""
    return SEPARATOR.join(["[", *(token for name in sorted(names) for token in (name, f"?{name}")), "]"])


def leaves(bundle: str) -> Iterator[tuple[Path, str]]:
    """Each atom and variable as its token, with the features that lead to it."""
    tokens = iter(bundle.split(SEPARATOR)[1:-1])
    path: list[str] = []
    for feature in tokens:
        if feature == "]":
            path.pop()
        elif (value := next(tokens, "")) == "[":
            path.append(feature)
        elif value[0] != "^":
            yield (*path, feature), value


@lru_cache(_CACHED)
def atoms(bundle: str) -> dict[Path, str]:
    return {path: value[1:] for path, value in leaves(bundle) if value[0] == "="}


@lru_cache(_CACHED)
def variables_of(pattern: str) -> frozenset[str]:
    return frozenset(value[1:] for _, value in leaves(pattern) if value[0] == "?")


@lru_cache(_CACHED)
def shown(bundle: str) -> str:
    """As it is written after a name, without spaces. A bundle that two features share is numbered, as by NLTK."""
    tokens = bundle.split(SEPARATOR)
    shared = {int(token[1:]): "" for token in tokens if token[0] == "^"}
    shared = {number: f"({mark})" for mark, number in enumerate(shared, 1)}
    stack: list[tuple[str, int, dict[str, str]]] = [("", 0, {})]
    rest, opened = iter(tokens[1:]), 0
    for feature in rest:
        if feature == "]":
            feature, number, own = stack.pop()
            name, slash = own.pop(NAME, "=")[1:], own.pop(SLASH, "").replace("=", "/", 1)
            parts = [text[1] + key if text in ("=+", "=-") else key + text for key, text in own.items()]
            value = name + (f"[{','.join(parts)}]" if parts or (stack and not name) else "") + slash
            if not stack:
                return value
            stack[-1][2][feature] = f"={shared.get(number, '')}{value}"
        elif (value := next(rest, "")) == "[":
            stack.append((feature, opened := opened + 1, {}))
        elif value[0] == "^":
            stack[-1][2][feature] = f"->{shared[int(value[1:])]}"
        else:
            stack[-1][2][feature] = value if value[0] == "=" else f"=?{_letter(value[1:])}"
    raise ValueError("a bundle is never closed")


def _letter(variable: str) -> str:
    if not variable.isdigit():
        return variable
    return chr(ord("a") + int(variable)) if int(variable) < 26 else f"v{variable}"

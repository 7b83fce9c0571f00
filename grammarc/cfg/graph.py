"""Walks over directed graphs, each given as a mapping from a node to its successors."""

from collections import deque
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, TypeVar

N = TypeVar("N", bound=Hashable)


def reach(graph: Mapping[N, Iterable[Any]], roots: Iterable[N]) -> set[N]:
    seen = set(roots)
    stack = list(seen)
    while stack:
        for successor in graph.get(stack.pop(), ()):
            if successor not in seen:
                seen.add(successor)
                stack.append(successor)
    return seen


def components(graph: Mapping[N, Iterable[Any]]) -> list[list[N]]:
    """The strongly connected components of the graph's keys, each after all that it leads to (Tarjan)."""
    done = len(graph)  # a rank that lowers nothing
    low: dict[N, int] = {}
    unassigned: list[N] = []
    found: list[list[N]] = []
    for root in graph:
        if root in low:
            continue
        low[root] = 0
        unassigned.append(root)
        path = [(root, 0, iter(graph[root]))]
        while path:
            node, rank, successors = path[-1]
            for successor in successors:
                if successor in low:
                    if low[successor] < low[node]:
                        low[node] = low[successor]
                elif successor in graph:
                    low[successor] = len(unassigned)
                    path.append((successor, len(unassigned), iter(graph[successor])))
                    unassigned.append(successor)
                    break
            else:
                path.pop()
                if low[node] == rank:
                    found.append(unassigned[rank:])
                    del unassigned[rank:]
                    for member in found[-1]:
                        low[member] = done
                elif low[node] < low[path[-1][0]]:
                    low[path[-1][0]] = low[node]
    return found


def is_cyclic(graph: Mapping[N, Collection[N]], component: list[N]) -> bool:
    return len(component) > 1 or component[0] in graph[component[0]]


def cyclic_components(graph: Mapping[N, Collection[N]]) -> list[list[N]]:
    return [component for component in components(graph) if is_cyclic(graph, component)]


def cycle_through(graph: Mapping[N, Iterable[N]], first: N, within: Collection[N]) -> list[N]:
    """A shortest cycle from `first` back to it, without the last step. There must be one."""
    came_from: dict[N, N] = {}
    queue = deque([first])
    while first not in came_from:
        node = queue.popleft()
        for successor in graph[node]:
            if successor in within and successor not in came_from:
                came_from[successor] = node
                queue.append(successor)
    cycle = [came_from[first]]
    while cycle[-1] != first:
        cycle.append(came_from[cycle[-1]])
    return cycle[::-1]

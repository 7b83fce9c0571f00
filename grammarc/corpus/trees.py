"""The one tree that stands for a sentence, in the formats that show only one."""

from grammarc.core.sentence import BLANK, Sentence, Span
from grammarc.core.tree import Tree
from grammarc.corpus.layout import Unwritable

TREEBANK = "tree"  # the name of a tree that came with the corpus
_NO_PARSE = "NOPARSE"


class Bracketed(Tree):
    """A tree that stood alone in an outer bracket without a label."""

    __slots__ = ()


def tagged_tree(sentence: Sentence, section: str | None) -> Tree:
    """The section's parse or chunks, or else the last that the sentence has, with each word under its tag."""
    name = section or next(reversed(sentence.trees or sentence.chunks), None)
    if name not in sentence.trees:
        tree = nest(sentence["word"], spans_of(sentence, name) if name else [])
    else:
        tree = sentence.trees[name] or Tree(_NO_PARSE, list(sentence["word"]))
    if "tag" not in sentence:
        return tree
    tags, top = iter(sentence["tag"]), Tree("", [])
    path = [(top, top)]  # each open node, and its copy
    for item in tree.walk():
        parent, copy = path[-1]
        if item is None:
            path.pop()
        elif isinstance(item, Tree):
            path.append((item, Tree(item.label, [])))
            copy.children.append(path[-1][1])
        elif (tag := next(tags, BLANK)) == BLANK and len(parent.children) > 1:
            copy.children.append(item)
        elif len(parent.children) == 1 and (name == TREEBANK or (parent.label == tag and name in sentence.trees)):
            copy.label = tag  # already a preterminal
            copy.children.append(item)
        else:
            copy.children.append(Tree(tag, [item]))
    return next(node for node in top.children if isinstance(node, Tree))


def spans_of(sentence: Sentence, name: str) -> list[Span]:
    if name not in sentence.chunks and name not in sentence:
        raise Unwritable(f"it has no tree, spans or column named `{name}`")
    return sentence.spans(name)


def nest(leaves: list[str], spans: list[Span]) -> Tree:
    """A tree rooted at S over one leaf for each token. The spans come outer before inner, left to right."""
    root = Tree("S", [])
    path, waiting = [(root, len(leaves))], spans[::-1]
    for position, leaf in enumerate(leaves):
        while path[-1][1] <= position:
            path.pop()
        while waiting and waiting[-1].start <= position:
            span = waiting.pop()
            node = Tree(span.label, [])
            path[-1][0].children.append(node)
            path.append((node, min(span.end, path[-1][1])))
        path[-1][0].children.append(leaf)
    return root

"""Penn brackets. Nothing here recurses on the depth of a tree."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from grammarc.core.errors import InputError
from grammarc.core.limits import ANNOTATED_CHARACTERS, TREE_NODES
from grammarc.core.sentence import BLANK, Sentence
from grammarc.core.tree import Leaf, Tree
from grammarc.corpus.layout import Layout, Unwritable, spaced
from grammarc.corpus.source import Batches, Source, excerpt
from grammarc.corpus.trees import TREEBANK, Bracketed, tagged_tree

_EMPTY = "-NONE-"
_SPELLINGS = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"}
_SPELLING = re.compile("|".join(_SPELLINGS))
# An opening bracket with its label, and in a preterminal the word and closing bracket too; or anything else.
_ITEM = re.compile(r"\(\s*+([^\s()]*+)(?:\s++([^\s()]++)\s*+\))?|(\)|[^\s()]++)")


class Brackets:
    """Builds sentences from text that may stop in the middle of a tree."""

    def __init__(self, word_of: Callable[[str, str], str | None], error: Callable[[int, str], InputError]) -> None:
        self._word_of = word_of  # from a tag and a word as written; None for an element that is no token
        self._error = error
        self._open: list[Tree] = []
        self._emptied: set[int] = set()  # the depths of the open nodes that have lost a child
        self._words: list[str] = []
        self._tags: list[str] = []
        self._began = (1, "", 0)  # where the open tree starts, as `_line` takes it
        self._nodes = 0  # since the last text in which a tree ended

    @property
    def open_since(self) -> int | None:
        """The line on which the unfinished tree starts."""
        return _line(*self._began) if self._open else None

    def feed(self, line: int, text: str) -> list[Sentence]:
        """The sentences that end in the text, which must itself end at a closing bracket or with the input."""
        self._nodes += text.count("(")
        if self._nodes > TREE_NODES:
            raise self._error(self.open_since or line, f"this tree has more than {TREE_NODES:,} nodes")
        done = []
        opened, emptied, word_of, words, tags = self._open, self._emptied, self._word_of, self._words, self._tags
        for index, (label, written, other) in enumerate(_ITEM.findall(text)):
            node: Tree | Leaf | None
            if written:
                if node := word_of(label, written):
                    words.append(node)
                    tags.append(label)
                    node = Tree(label, [node])
            elif not other:
                if not opened:
                    self._began = line, text, index
                elif not label:
                    message = f"this bracket has no label; is the tree from line {self.open_since} not closed?"
                    raise self._error(_line(line, text, index), message)
                opened.append(Tree(label, []))
                continue
            elif not opened:
                raise self._error(_line(line, text, index), f"{excerpt(other)} stands outside any tree")
            elif other == ")":
                node = opened.pop()
                if emptied and len(opened) + 1 in emptied:
                    emptied.remove(len(opened) + 1)
                    node = node if node.children else None
            elif node := word_of(BLANK, other):
                words.append(node)
                tags.append(BLANK)
            if not opened:
                if isinstance(node, Tree):
                    done.append(self._sentence(node))
            elif node is None:
                emptied.add(len(opened))
            else:
                opened[-1].children.append(node)
        if done or not opened:
            self._nodes = 0
        return done

    def _sentence(self, tree: Tree) -> Sentence:
        if not tree.label:
            only = tree.children[0] if len(tree.children) == 1 else None
            tree = Bracketed(only.label, only.children) if isinstance(only, Tree) else Tree("ROOT", tree.children)
        sentence = Sentence({"word": self._words.copy(), "tag": self._tags.copy()})
        sentence.trees[TREEBANK] = tree
        self._words.clear()
        self._tags.clear()
        return sentence


def _line(first: int, text: str, item: int) -> int:
    return first + text.count("\n", 0, next(islice(_ITEM.finditer(text), item, None)).start())


def _treebank_word(tag: str, written: str) -> str | None:
    if tag == _EMPTY:
        return None
    return _SPELLING.sub(lambda found: _SPELLINGS[found[0]], written) if "B-" in written else written


def read_penn(source: Source) -> Batches:
    brackets, unfinished = Brackets(_treebank_word, source.error), 0
    for line, piece in source.pieces(lambda text: text.rfind(")") + 1):
        batch = brackets.feed(line, piece)
        unfinished = 0 if batch else unfinished + len(piece)
        if unfinished > ANNOTATED_CHARACTERS:
            raise source.too_long(brackets.open_since or line, ANNOTATED_CHARACTERS)
        yield list(filter(len, batch))
    if line_number := brackets.open_since:
        raise source.error(line_number, "the tree that starts here is never closed")


def write_penn(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    for sentence in sentences:
        if not len(sentence):
            yield "\n"
            continue
        tree = tagged_tree(sentence, layout.section)
        labels = [node.label for node in tree.subtrees()]
        spaced(sentence["word"] + labels)
        if _EMPTY in labels:
            raise Unwritable(f"a word under {_EMPTY} is no token")
        yield tree.to_penn() + "\n"

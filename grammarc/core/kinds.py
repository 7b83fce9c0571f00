"""The register of section kinds and their directives.

Each phase finds its code for a kind in the file named after it, such as analysis/grammar.py.
"""

from collections.abc import Collection
from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple

from grammarc.core import limits
from grammarc.core.errors import InputError
from grammarc.core.text import listing

# Each has a start rule, `<name>_argument`, in grm.lark.
ArgumentType = Literal["no", "keyword", "keywords", "file", "symbols", "number", "let", "method", "data"]


class Directive(NamedTuple):
    argument: ArgumentType
    example: str
    help: str
    default: str | None = None
    choices: tuple[str, ...] = ()
    repeats: bool = False
    bounds: tuple[float, float] = (0, 0)  # of a number, which must be whole if these are


class Kind(NamedTuple):
    help: str
    example: str
    directives: dict[str, Directive]
    merges: bool = False  # whether a later section of the same name adds to the earlier one
    templates: Literal["", "too", "only"] = ""  # whether its lines may be feature templates
    revises: bool = False  # whether it changes the labels of its column, and so needs some first
    turn: int = 1  # sections run by turn, and within a turn in file order


# These may stand in any section, or above the first.
EVERYWHERE = {
    "import": Directive(
        "file",
        "%import 'words.grm'",
        "Reads another file first. The path is relative to this file.",
        repeats=True,
    ),
    "let": Directive(
        "let", "%let short = suffix(lower(word), 3)", "Names a derived column, a condition or a pattern.", repeats=True
    ),
    "input": Directive(
        "keywords", "%input lemma", "Declares columns that the input brings, beside `word` and `tag`.", repeats=True
    ),
    "allow": Directive(
        "keywords",
        "%allow unreachable-symbol",
        "Silences diagnostics in the section or, above the first header, in the file and its imports.",
        repeats=True,
    ),
}

_ANY_CASE = Directive("no", "%any-case", "Makes every literal match in any case.")
_NORMALIZE = Directive("no", "%normalize", "Makes weights relative, so that they can be counts.")
_NUMBER = Directive(
    "keywords", "%number quantity", "Gives these fields as numbers where their text is one.", repeats=True
)

TRAINED = {
    "train": Directive(
        "data",
        "%train 'train.txt' word tag",
        "Learns from a corpus: a file, or a pattern with `*`, and its columns. `_` skips one.",
        repeats=True,
    ),
    "format": Directive(
        "keyword",
        "%format tagged",
        "The format of the training files, where their suffix does not say it.",
        choices=("conll", "conllu", "penn", "tagged", "tokens", "lines", "text", "jsonl"),
    ),
    "encoding": Directive("keyword", "%encoding latin-1", "The encoding of the training files, if not the source's."),
    "load": Directive("file", "%load 'tagger.grmc'", "Takes the section of this kind and name from a compiled model."),
}


def _whole(name: str, example: int, help: str, default: int | None, least: int, most: int) -> dict[str, Directive]:
    shown = None if default is None else str(default)
    return {name: Directive("number", f"%{name} {example}", help, shown, bounds=(least, most))}


_FEATURES = {
    "l2": Directive("number", "%l2 0.1", "The L2 penalty, CRFsuite's c2.", "1.0", bounds=(0.0, 1e6)),
    "l1": Directive("number", "%l1 0.1", "The L1 penalty, CRFsuite's c1.", "0", bounds=(0.0, 1e6)),
    **_whole("cutoff", 2, "Drops features that occur fewer times than this.", 1, 1, 10**6),
}

KINDS = {
    "grammar": Kind(
        "A context-free grammar, with or without weights.",
        "NP -> Det N | N",
        {
            "start": Directive(
                "symbols", "%start S | Q", "The start symbols. Without it, the first rule's left side starts."
            ),
            "file": Directive(
                "file", "%file 'forms.tsv'", "Adds a word, its symbol and its features from each line.", repeats=True
            ),
            "normalize": _NORMALIZE,
            "label": Directive(
                "keywords", "%label NP Subject Object", "Trees show the later symbols as the first.", repeats=True
            ),
            "hide": Directive("keywords", "%hide Rest", "Trees show only the children of these symbols.", repeats=True),
            "unknown": Directive(
                "symbols",
                "%unknown /.+ing/ | .",
                "Keeps these terminals for words that no other matches. The first that fits takes the word.",
                repeats=True,
            ),
            "parser": Directive(
                "keyword",
                "%parser top-down",
                "The strategy that `parse --trace` shows. Results are the same under each.",
                default="chart",
                choices=("chart", "top-down", "shift-reduce"),
            ),
            "any-case": _ANY_CASE,
            "number": _NUMBER,
            **TRAINED,
            "over": Directive(
                "keyword", "%over tags", "What the terminals of an induced grammar are.", "words", ("words", "tags")
            ),
            **_whole("horizontal", 2, "How many siblings an induced rule remembers. Without it, all.", None, 0, 100),
            **_whole("vertical", 2, "How many ancestors an induced symbol knows, itself included.", 1, 1, 5),
            **_whole("iterations", 5, "The most rounds of inside-outside on plain sentences.", 20, 0, 10_000),
        },
        merges=True,
        turn=2,
    ),
    "tokens": Kind("Rules that cut raw text into sentences and words.", "abbreviation 'Dr.'", {}, merges=True, turn=0),
    "list": Kind(
        "Words and phrases, used as `@name`.",
        "'NYC' | 'Big Apple' -> 'New York'",
        {
            "file": Directive("file", "%file 'cities.txt'", "Adds a file's entries, one a line.", repeats=True),
            "any-case": _ANY_CASE,
            **_whole("fuzzy", 1, "Lets entries match within so many edits, where they are long enough.", 0, 0, 3),
        },
        merges=True,
        turn=-1,
    ),
    "lexicon": Kind("Tags words by look-up.", "'book' -> NN | VB", TRAINED),
    "constraints": Kind("Narrows a lexicon's candidate tags.", "remove VB if tag[-1] = DT", {}, revises=True),
    "brill": Kind(
        "Revises tags by context.",
        "NN -> VB if tag[-1] = TO",
        {
            **TRAINED,
            **_whole("rules", 100, "The most rules to learn.", 300, 0, 100_000),
            **_whole("min-score", 3, "The fewest errors that a learnt rule must remove, net.", 2, 1, 10**6),
        },
        templates="too",
        revises=True,
    ),
    "hmm": Kind(
        "A hidden Markov model, written by hand or trained.",
        "Rain -> Rain [0.7] | Sun [0.3]",
        {
            "start": Directive("symbols", "%start Rain [0.6] | Sun", "The first state. Without it, all are as likely."),
            "end": Directive("symbols", "%end Rain [0.1]", "The weight of ending, which counts among the transitions."),
            "normalize": _NORMALIZE,
            **TRAINED,
            **_whole("order", 1, "How many earlier labels a trained model looks at.", 2, 1, 2),
            "smoothing": Directive(
                "method",
                "%smoothing lidstone 0.1",
                "How a trained model treats what it has not seen.",
                "interpolated",
                ("interpolated", "laplace", "lidstone", "held-out"),
            ),
            **_whole("iterations", 5, "The most rounds of Baum-Welch on unlabelled text.", 20, 0, 10_000),
        },
    ),
    "crf": Kind(
        "A conditional random field, trained from feature templates.",
        "tag[-1] & word",
        {
            **TRAINED,
            "algorithm": Directive(
                "keyword", "%algorithm perceptron", "How to train.", "lbfgs", ("lbfgs", "perceptron")
            ),
            "number": _NUMBER,
            **_FEATURES,
            **_whole(
                "iterations", 50, "The most rounds. Without it, until converged; 15 for a perceptron.", None, 1, 10**5
            ),
        },
        templates="only",
    ),
    "classifier": Kind(
        "Labels each token from feature templates, by counts, a decision tree or weights.",
        "tag[-1] & tag",
        {
            **TRAINED,
            "model": Directive(
                "keyword",
                "%model naive-bayes",
                "How to classify.",
                "maxent",
                ("most-frequent", "naive-bayes", "decision-tree", "maxent"),
            ),
            "number": _NUMBER,
            **_FEATURES,
            **_whole("iterations", 50, "The most rounds of `maxent`. Without it, until converged.", None, 1, 10**5),
            "smoothing": Directive(
                "method",
                "%smoothing lidstone 0.1",
                "What `naive-bayes` adds to each count. Without it, 0.5.",
                choices=("laplace", "lidstone"),
            ),
            **_whole("depth", 20, "The most questions that a `decision-tree` asks of a token.", None, 1, 10**5),
        },
        templates="only",
    ),
    "ngram": Kind(
        "A language model of words or characters. With one for each label, it identifies a text.",
        "%train 'text.txt'",
        {
            **TRAINED,
            **_whole("order", 2, "The length of the n-grams.", 3, 1, limits.NGRAM_ORDER),
            "over": Directive("keyword", "%over characters", "What is counted.", "words", ("words", "characters")),
            "smoothing": Directive(
                "method",
                "%smoothing lidstone 0.1",
                "How the model treats what it has not seen.",
                "kneser-ney",
                ("kneser-ney", "interpolated", "laplace", "lidstone", "held-out"),
            ),
            "by-file": Directive("no", "%by-file", "Trains a model for each file, whose name is its label."),
            "any-case": Directive("no", "%any-case", "Ignores case."),
            **_whole("cutoff", 2, "What occurs fewer times than this counts as unknown.", 1, 1, 10**6),
        },
    ),
    "dependencies": Kind(
        "A dependency parser, trained from a treebank. It sets `head` and `deprel`.",
        "tag[s0] & word[b0]",
        {
            **TRAINED,
            "defaults": Directive(
                "keyword", "%defaults upos", "Uses the default templates beside any others, with this column as tags."
            ),
            **_whole("iterations", 5, "The rounds of training.", 10, 1, 1000),
            **_whole("cutoff", 1, "A large model drops features that training changed fewer times.", 3, 1, 10**6),
        },
        templates="only",
    ),
    "chunk": Kind(
        "Regular expressions over tokens, which give spans and fields.",
        "NP: {<DT>? <JJ>* <NN>}",
        {
            "loop": Directive("number", "%loop 2", "How often the cascade runs.", default="1", bounds=(1, 100)),
            "any-case": _ANY_CASE,
            "number": _NUMBER,
        },
    ),
    "vectors": Kind(
        "Documents as rows of term weights or topics.",
        "stem(word) & word != @stop",
        {
            **TRAINED,
            "documents": Directive("keyword", "%documents files", "What a document is.", "lines", ("lines", "files")),
            "weights": Directive(
                "keyword", "%weights count", "Without it, TF-IDF; counts for LDA.", None, ("binary", "count", "tf-idf")
            ),
            "norm": Directive(
                "keyword",
                "%norm l1",
                "Scales rows to length 1. Without it, `l2` for TF-IDF.",
                None,
                ("l2", "l1", "none"),
            ),
            **_whole("cutoff", 2, "Drops terms that fewer documents have.", 1, 1, 10**6),
            "topics": Directive("method", "%topics lsa 100", "Gives so many topics instead.", None, ("lsa", "lda")),
        },
        templates="only",
        turn=2,
    ),
    "test": Kind("Examples for the section of the same name.", "accept 'bears ate'", {}, merges=True, turn=3),
}


def directives_of(kind: str) -> dict[str, Directive]:
    return EVERYWHERE | KINDS[kind].directives


def pick(what: str, names: Collection[str], name: str | None) -> str:
    """The section that a caller means: the one named, or else the only one."""
    if name is None and len(names) == 1:
        return next(iter(names))
    if name is not None and name in names:
        return name
    if not names:
        raise InputError(f"there is no {what} in this model")
    known = listing([f"`{other}`" for other in names], "or")
    raise InputError(f"say which {what}: {known}" if name is None else f"there is no {what} `{name}`; try {known}")


def code_for(phase: Literal["analysis", "compiler", "runtime"], kind: str) -> ModuleType:
    """The module that handles a kind in a phase, imported only when a file uses that kind."""
    return import_module(f"grammarc.{phase}.{kind}")

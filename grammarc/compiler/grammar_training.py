"""A grammar with `%train`: what it learns, as a grammar and as source."""

from collections.abc import Iterator

from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.section import Section
from grammarc.cfg.grammar import Symbol, by_lhs
from grammarc.compiler import corpus
from grammarc.compiler.context import Context
from grammarc.compiler.grammar_counts import Evidence
from grammarc.corpus.trees import TREEBANK
from grammarc.syntax import printer
from grammarc.syntax.nodes import Directive
from grammarc.syntax.spelling import EMPTY, write_name
from grammarc.training import pcfg
from grammarc.training.pcfg_treebank import induced

_KEPT = ("any-case", "number", "parser", "allow", "input", "let")  # the directives that training leaves alone
_NAMES_IN_A_LINE = 6


def trained(checked: CheckedGrammar, context: Context) -> tuple[CheckedGrammar, list[str]]:
    learnt = _reestimated(checked, context) if context.section.rules else _induced(context)
    return learnt._replace(grammar=pcfg.normalized(learnt.grammar)), list(_source(learnt, context.section))


def _induced(context: Context) -> CheckedGrammar:
    section = context.section
    context.progress(0, None)
    trees = [
        tree for data in section.data for each in corpus.sentences(context, data) if (tree := each.trees[TREEBANK])
    ]
    context.progress(1, None)
    horizontal = int(section.number("horizontal")) if section.directive("horizontal") else None
    over_tags = section.keyword("over") == "tags"
    return induced(trees, "tags" if over_tags else "words", horizontal, int(section.number("vertical")))


def _reestimated(checked: CheckedGrammar, context: Context) -> CheckedGrammar:
    """Groups and repetitions become hidden symbols, since source cannot give a repetition weights."""
    rounds = int(context.section.number("iterations"))
    grammar = pcfg.reestimated(checked.grammar, Evidence(checked, context, rounds).expect, rounds)
    hidden = {lhs: "" for lhs, _, _ in grammar.productions if lhs in checked.helpers and lhs not in checked.captures}
    return checked._replace(grammar=grammar, helpers=frozenset(checked.captures), labels=checked.labels | hidden)


def _source(learnt: CheckedGrammar, section: Section) -> Iterator[str]:
    grammar = learnt.grammar
    for statement in section.statements:
        if isinstance(statement.node, Directive) and statement.node.name.text in _KEPT:
            yield from statement.text.strip().split("\n")
    # The data decided these, and no author can mend them.
    yield "%allow dead-rule unreachable-symbol" if section.rules else "%allow unit-cycle left-recursion"
    yield "%normalize"
    yield printer.start(grammar.starts, weighted=True)
    rules = by_lhs(grammar.productions)
    captures: dict[Symbol, str] = {}

    def spelt(rhs: tuple[Symbol, ...]) -> str:
        return " ".join(captures.get(symbol) or printer.symbols([symbol]) for symbol in rhs) or EMPTY

    for helper, field in learnt.captures.items():  # inner ones come first
        text = f"{field.name}=({spelt(rules.pop(helper)[0].rhs)})"
        captures[helper] = f"({text}){{1}}" if field.repeated else text
    for lhs, own in rules.items():
        yield from printer.rule(lhs, (f"{spelt(rule.rhs)} {printer.weight(rule.weight)}" for rule in own))
    shown: dict[str, list[str]] = {}
    for symbol, label in learnt.labels.items():
        shown.setdefault(f"%label {write_name(label)}" if label else "%hide", []).append(write_name(symbol))
    for directive, names in shown.items():
        for start in range(0, len(names), _NAMES_IN_A_LINE):
            yield " ".join([directive, *names[start : start + _NAMES_IN_A_LINE]])
    yield from (f"%unknown {terminal}" for terminal in learnt.unknown)

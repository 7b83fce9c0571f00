"""Compile .grm files into parsers and taggers.

The public names are imported on first use, so a program that only loads a model never pays for the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grammarc.analysis.program import check as check
    from grammarc.analysis.program import check_text as check_text
    from grammarc.compiler.model import compile as compile
    from grammarc.compiler.model import compile_text as compile_text
    from grammarc.core.diagnostics import CompileError as CompileError
    from grammarc.core.diagnostics import Diagnostic as Diagnostic
    from grammarc.core.errors import GrammarcError as GrammarcError
    from grammarc.core.errors import InputError as InputError
    from grammarc.core.errors import LimitError as LimitError
    from grammarc.core.errors import ModelFileError as ModelFileError
    from grammarc.core.errors import NoParse as NoParse
    from grammarc.core.numbers import number as number
    from grammarc.core.sentence import Sentence as Sentence
    from grammarc.core.sentence import Span as Span
    from grammarc.core.tree import Tree as Tree
    from grammarc.runtime.dependency_parser import DependencyParser as DependencyParser
    from grammarc.runtime.labellers import Chunker as Chunker
    from grammarc.runtime.labellers import Tagger as Tagger
    from grammarc.runtime.language_model import LanguageModel as LanguageModel
    from grammarc.runtime.model import Model as Model
    from grammarc.runtime.model import load as load
    from grammarc.runtime.parser import Parser as Parser
    from grammarc.workbench.coverage import coverage as coverage
    from grammarc.workbench.diff import diff as diff
    from grammarc.workbench.diff_search import shortest_difference as shortest_difference
    from grammarc.workbench.evaluate import evaluate as evaluate
    from grammarc.workbench.explain import explain as explain
    from grammarc.workbench.export import export as export
    from grammarc.workbench.generate import generate as generate
    from grammarc.workbench.grading import grade as grade
    from grammarc.workbench.grading_cnf import check_cnf as check_cnf
    from grammarc.workbench.trace import trace as trace
    from grammarc.workbench.transform import transform as transform

_EXPORTS = {
    "analysis.program": ["check", "check_text"],
    "compiler.model": ["compile", "compile_text"],
    "core.diagnostics": ["CompileError", "Diagnostic"],
    "core.errors": ["GrammarcError", "InputError", "LimitError", "ModelFileError", "NoParse"],
    "core.numbers": ["number"],
    "core.sentence": ["Sentence", "Span"],
    "core.tree": ["Tree"],
    "runtime.dependency_parser": ["DependencyParser"],
    "runtime.labellers": ["Chunker", "Tagger"],
    "runtime.language_model": ["LanguageModel"],
    "runtime.parser": ["Parser"],
    "runtime.model": ["Model", "load"],
    "workbench.coverage": ["coverage"],
    "workbench.diff": ["diff"],
    "workbench.diff_search": ["shortest_difference"],
    "workbench.evaluate": ["evaluate"],
    "workbench.explain": ["explain"],
    "workbench.export": ["export"],
    "workbench.generate": ["generate"],
    "workbench.grading": ["grade"],
    "workbench.grading_cnf": ["check_cnf"],
    "workbench.trace": ["trace"],
    "workbench.transform": ["transform"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grammarc' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"grammarc.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__

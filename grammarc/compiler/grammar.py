"""The `grammar` section."""

from grammarc.analysis.grammar import CheckedGrammar
from grammarc.compiler.context import Compiled, Context, json_array
from grammarc.compiler.grammar_layout import laid_out


def tables(checked: CheckedGrammar, context: Context) -> Compiled:
    if checked.features:
        from grammarc.compiler import agreement

        return agreement.tables(checked, checked.features, context)
    if not context.section.data:
        return laid_out(checked, context)
    from grammarc.compiler.grammar_training import trained

    checked, lines = trained(checked, context)
    facts, arrays = laid_out(checked, context)
    return facts, arrays | {"learnt": json_array(lines)}

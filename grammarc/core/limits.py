"""The stated limits. Each lies well above real use."""

SOURCE_BYTES = 64 << 20
REPEAT = 1_000
WEIGHT_DIGITS = 1_000
EMPTY_TREE_BITS = 4_096
ELIMINATION_STEPS = 5_000_000
TRANSFORM_RULES = 2_000_000
SENTENCE_TOKENS = 2_000
CHART_BYTES = 4 << 30
TREE_NODES = 2_000_000

STATED = {
    "A source file": f"{SOURCE_BYTES >> 20} MiB",
    "A count in `{m,n}`": f"{REPEAT:,}",
    "The digits of a weight, and its exponent": f"{WEIGHT_DIGITS:,}",
    "The ways in which a symbol can be empty, if finite": f"2^{EMPTY_TREE_BITS}",
    "Steps to solve one group of cycles (about 240 symbols that all derive each other)": f"{ELIMINATION_STEPS:,}",
    "Rules that a transform may make": f"{TRANSFORM_RULES:,}",
    "Tokens in a sentence to parse": f"{SENTENCE_TOKENS:,}",
    "One sentence's chart, as estimated from the first part of it": f"{CHART_BYTES >> 30} GiB",
    "Nodes in a tree": f"{TREE_NODES:,}",
}

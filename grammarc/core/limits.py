"""The stated limits. Each lies well above real use."""

SOURCE_BYTES = 64 << 20
MODEL_BYTES = 16 << 30
REPEAT = 1_000
REPEAT_TOTAL = 100_000
WEIGHT_DIGITS = 1_000
EMPTY_TREE_BITS = 4_096
ELIMINATION_STEPS = 5_000_000
TRANSFORM_RULES = 2_000_000
FEATURE_RULES = 500_000
FEATURE_RULES_EACH = 100_000
FEATURE_STEPS = 100_000_000
FEATURE_DEPTH = 8
OFFSET = 100
NESTING = 100
GROUP_NESTING = 5_000
PATTERN_STATES = 50_000
ENTRY_TOKENS = 62
WORD_CHARACTERS = 100
TOPICS = 2_000
NGRAM_FEATURES = 24
PIECE_FEATURES = 8
NGRAM_ORDER = 12
MATCH_BYTES = 2 << 30
SENTENCE_TOKENS = 2_000
CHART_BYTES = 4 << 30
TREE_NODES = 2_000_000
TRACE_TOKENS = 200
TRACE_STEPS = 20_000
BRILL_CONTEXTS = 2_000
LABELS = 2_000
TRAINING_BYTES = 8 << 30
HMM_BYTES = 1 << 30
CACHE_BYTES = 2 << 30
WORKSPACE_ENTRIES = 50_000
LIVE_SECONDS = 30
COLOURED_CHARACTERS = 100_000
GRADING_SECONDS = 10
GRADING_MOST_SECONDS = 86_400
GRADING_BYTES = 2 << 30
GRADING_CHARACTERS = 2_000
SAMPLE_TOKENS = 50
DRAWS = 200  # of a random sentence, before one is steered to an end
DIFF_LENGTH = 10
DIFF_SECONDS = 30
DIFF_TREES = 500
DIFF_TOKENS = 50_000
COVERAGE_TREES = 100
RAW_CHARACTERS = 1_000_000
ANNOTATED_CHARACTERS = 16_000_000
SVG_SENTENCES = 1_000  # a picture states its size first, so all of it is held in memory

# For the manual. Past those of the first two tables, a message says so.
ON_COMPILING = {
    "A source file, or one that `%file` names": f"{SOURCE_BYTES >> 20} MiB",
    "A count in `{m,n}`": f"{REPEAT:,}",
    "All such counts in one grammar, added up": f"{REPEAT_TOTAL:,}",
    "The nesting of groups": f"{GROUP_NESTING:,}",
    "The characters of a weight, and its exponent": f"{WEIGHT_DIGITS:,}",
    "The ways in which a symbol can be empty, if finite": f"2^{EMPTY_TREE_BITS}",
    "Steps to solve one group of cycles (about 240 symbols that all derive each other)": f"{ELIMINATION_STEPS:,}",
    "Rules that a transform may make": f"{TRANSFORM_RULES:,}",
    "Plain rules that a grammar's features may expand to": f"{FEATURE_RULES:,}",
    "Those that come from one written rule": f"{FEATURE_RULES_EACH:,}",
    "Combinations of features tried on the way": f"{FEATURE_STEPS:,}",
    "The nesting of bundles within a symbol's own": f"{FEATURE_DEPTH}",
    "An offset such as `tag[-3]`": f"{OFFSET}",
    "The nesting of a condition, and of the functions in a value": f"{NESTING}",
    "The states of a chunk rule, and the tests of a condition, with counts and `%let` spelt out": f"{PATTERN_STATES:,}",
    "Tokens in a list entry": f"{ENTRY_TOKENS}",
    "Topics of a `vectors` section": f"{TOPICS:,}",
    "Brill templates, with each range of offsets spelt out": f"{BRILL_CONTEXTS:,}",
    "Labels of an `hmm`, `crf` or `classifier`": f"{LABELS:,}",
    "Memory to train a CRF, classifier, n-grams or Brill rules, as estimated first": f"{TRAINING_BYTES >> 30} GiB",
    "One table of an HMM: 8 bytes for each label, times its label pairs, suffixes or words": f"{HMM_BYTES >> 30} GiB",
}

ON_RUNNING = {
    "A model file": f"{MODEL_BYTES >> 30} GiB",
    "Tokens in a sentence to parse": f"{SENTENCE_TOKENS:,}",
    "One sentence's chart, as estimated from the first part of it": f"{CHART_BYTES >> 30} GiB",
    "Nodes in a tree": f"{TREE_NODES:,}",
    "Memory to chunk one sentence": f"{MATCH_BYTES >> 30} GiB",
    "Characters in a sentence or line of a file of raw text": f"{RAW_CHARACTERS:,}",
    "Characters in a sentence of any other corpus format": f"{ANNOTATED_CHARACTERS:,}",
    "Sentences in one SVG picture": f"{SVG_SENTENCES:,}",
    "Seconds for the tests of a file, or one sentence, in an editor": f"{LIVE_SECONDS}",
    "Tokens in a sentence whose parse is traced": f"{TRACE_TOKENS}",
    "Steps of a traced parser, and entries of a traced chart": f"{TRACE_STEPS:,}",
    "Memory to run a submission, where the system can limit it": f"{GRADING_BYTES >> 30} GiB",
}
# Past these, grammarc does less and goes on.
ON_EFFORT = {
    "Characters in a word that is lemmatised, cut against a list or matched loosely": f"{WORD_CHARACTERS}",
    "Character n-grams of one word that a tagger's template reads": f"{NGRAM_FEATURES}",
    "Subwords or parts of one word that a tagger's template reads": f"{PIECE_FEATURES}",
    "The training cache, which drops what was used longest ago": f"{CACHE_BYTES >> 30} GiB",
    "Files and folders that the language server searches for importers": f"{WORKSPACE_ENTRIES:,}",
    "Characters in a file that the language server colours whole, not just where it shows": f"{COLOURED_CHARACTERS:,}",
    "Characters of a submission's answer in a report": f"{GRADING_CHARACTERS:,}",
    "Trees of a sentence that `diff` compares one by one": f"{DIFF_TREES}",
    "Pairings of example words and tags that `diff` tries": f"{DIFF_TOKENS:,}",
    "Trees of a sentence that count for coverage, best first": f"{COVERAGE_TREES}",
}

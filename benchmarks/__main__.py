"""python -m benchmarks [NAME...] runs the benchmarks whose names hold one of the words."""

import sys

from benchmarks import (  # noqa: F401
    agreement,
    classifier,
    crf,
    dependencies,
    editor,
    english,
    harness,
    hmm,
    ngram,
    parsing,
    rules,
    scale,
    unseen,
    vectors,
    words,
)

harness.run(sys.argv[1:])

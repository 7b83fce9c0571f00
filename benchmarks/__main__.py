"""python -m benchmarks [NAME...] runs the benchmarks whose names hold one of the words."""

import sys

from benchmarks import agreement, crf, dependencies, editor, english, harness, hmm, parsing, rules  # noqa: F401

harness.run(sys.argv[1:])

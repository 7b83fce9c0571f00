import json

import grammarc

RULES = """lexicon tag:
    'the' -> D
    'a' -> D
    * -> N
brill tag:
    N -> V if tag[-1] = N
    N -> X if word = 'never'
chunk np:
    NP:
        {<D> <N>}
        {<X>}
grammar g:
    S -> <D> A
       | <N>
    A -> <N> <V> | B | 'z'
    B -> <N> <V>
"""
MAIN = "%import 'lib/rules.grm'\ntest g:\n    accept 'the cat naps'\ntest np:\n    accept 'the cat'\n"


def test_each_kind_of_rule_is_listed_with_its_place(files):
    files({"in/lib/rules.grm": RULES, "in/main.grm": MAIN})
    unused = grammarc.coverage("in/main.grm").unused
    assert [(each.path, each.line) for each in unused] == [("in/lib/rules.grm", n) for n in (3, 7, 11, 14, 15)]
    assert unused[-1].text == "A -> 'z'"
    assert grammarc.coverage("in/main.grm", ["a z", "cat", "the never"]).unused == []


def test_the_command_counts_a_corpus(cli, files):
    files({"g.grm": "S -> 'a' | 'b' | 'c'", "a.txt": "a", "b.txt": "b"})
    done = cli("test", "g.grm", "--coverage", "--corpus", "a.txt", "b.txt", "--format", "json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["rules"], [each["text"] for each in found["unused"]]) == (0, 3, ["S -> 'c'"])


def test_the_library_and_loaded_sections_are_left_out(files):
    grammarc.compile_text("brill tag:\nNN -> Y if last").save("b.grmc")
    source = "%import english\nbrill tag:\n%load 'b.grmc'\nlexicon tag:\n'a' -> X\nchunk c:\nC: {[upos = X]}\n"
    files({"g.grm": source + "brill tag:\nX -> Z if first"})
    found = grammarc.coverage("g.grm")
    assert [each.line for each in found.unused] == [5, 7, 9] and not found.used

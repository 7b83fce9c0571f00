import re

import nltk
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import grammarc
from benchmarks.harness import NLTK_DATA
from tests.helpers import codes, model_for, needs_data, tagged


def chunked(rules, sentence):
    tree = model_for(f"chunk c:; {rules}").chunker().chunk(tagged(sentence))
    return re.sub(r"/[^\s)]+", "", str(tree))[3:-1]


@pytest.mark.parametrize(
    ("rules", "sentence", "expected"),
    [
        ("X: {<NN>{2,3}}", "NN NN NN NN NN", "(X NN NN NN) (X NN NN)"),
        ("X: <DT>{<NN>{2}}", "DT NN NN", "DT (X NN NN)"),
        ("X: {<.*>+}; <.*>}{<:>", "a/NN :/: b/NN", "(X a) (X : b)"),
        ("X: {<.*>+}; }<VB>{; <NN>}{<DT>", "NN DT NN VB NN", "(X NN) (X DT NN) VB (X NN)"),
        ("X: {<NN>}; <NN>{}<NN>", "NN NN NN", "(X NN NN NN)"),
        ("X: {<PRP$> <NN>}; Y: {<#> <CD>}", "PRP$ NN # CD", "(X PRP$ NN) (Y # CD)"),
        ("X: {'a'i /b+/ .}", "A bbb c a b", "(X A bbb c) a b"),
        ("X: {[tag = A and word[1] != 'x']}", "A x/A y/B", "A (X x) y"),
        ("X: {'New York'}", "New York New", "(X New York) New"),
        ('X: {"St. Louis"}', "St . Louis", "(X St . Louis)"),
        ("%any-case; X: {'new york' 'city'}", "NEW York City", "(X NEW York City)"),
        ("%let N = <J>* <N>; %let NP = <D> N; X: {NP+}", "D N D J N N", "(X D N D J N) N"),
        ("%loop 2; N: {<N> <P>?}; P: {'of' <N>}", "N of N", "(N (N N) (P of (N N)))"),
        ("X: {'a'}; Y: {'a' | [word != 'a' and tag = X] 'b'}", "a b", "(Y (X a) b)"),
        ("X: {'a' 'b'}; Y: {[tag[-1] = X]}", "a b c", "(X a b) (Y c)"),
        ("X: {@l 'c'}; list l:; 'a' | 'a b' | 'a b c'", "a b c", "(X a b c)"),
        ("X: {'b'}; Y: {@l}; list l:; 'a' | 'a b'", "a b", "(Y a) (X b)"),
    ],
)
def test_by_hand(both_engines, rules, sentence, expected):
    assert chunked(rules, sentence) == expected


def patterns(tags):
    return st.recursive(
        st.sampled_from([f"<{tag}>" for tag in tags] * 2 + ["<.*>", "<A|B>", "^", "$"]),
        lambda inner: (
            st.lists(inner, min_size=2, max_size=3).map("".join)
            | st.tuples(inner, inner | st.just("")).flatmap(st.permutations).map(lambda ab: f"({ab[0]}|{ab[1]})")
            | st.builds(
                "({}){}{}".format,
                inner,
                st.sampled_from(["*", "+", "?", "{2}", "{1,2}", "{,2}", "{2,}"]),
                st.sampled_from(["", "", "?"]),
            )
        ),
        max_leaves=5,
    )


some = patterns("ABCXY")
maybe = some | st.just("")
# Each rule as we write it and as NLTK's class for it, because NLTK's reader takes no counts in a context.
SHAPES = {
    "{%s}": nltk.chunk.regexp.ChunkRule,
    "%s{%s}%s": nltk.chunk.regexp.ChunkRuleWithContext,
    "}%s{": nltk.chunk.regexp.StripRule,
    "%s}{%s": nltk.chunk.regexp.SplitRule,
    "%s{}%s": nltk.chunk.regexp.MergeRule,
}
makes = st.tuples(st.just("{%s}"), some | st.sampled_from(["<.*>+", "<.*>"])) | st.tuples(
    st.just("%s{%s}%s"), maybe, some, maybe
)
edits = st.tuples(st.just("}%s{"), some) | st.tuples(st.sampled_from(["%s}{%s", "%s{}%s"]), maybe, some)
stages = st.tuples(st.sampled_from("XY"), makes, st.lists(makes | edits, max_size=3))


class Rules(nltk.RegexpChunkParser):
    """NLTK, but with the listed differences that an empty chink and a split outside a chunk do nothing."""

    def _notrace_apply(self, chunkstr):
        for rule in self._rules:
            if isinstance(rule, nltk.chunk.regexp.SplitRule):
                inside = f"{rule._regexp.pattern}{nltk.chunk.regexp.ChunkString.IN_CHUNK_PATTERN}"
                chunkstr.xform(inside.replace("(?P<left>", "(?![^<>]*>)(?P<left>"), rule._repl)
            elif isinstance(rule, nltk.chunk.regexp.StripRule):
                chunkstr.xform(rule._regexp, lambda found: found[0] and f"}}{found[0]}{{")
            else:
                rule.apply(chunkstr)


@settings(max_examples=max(500, settings().max_examples))
@given(st.lists(stages, min_size=1, max_size=3), st.integers(1, 2), st.lists(st.text("ABC", max_size=8), max_size=6))
def test_random_cascades_agree_with_nltk(cascade, loop, sentences):
    rules, peer = "", nltk.RegexpParser([], loop=loop)
    for label, first, rest in cascade:
        rules += f"{label}:\n" + "".join(shape % tuple(parts) + "\n" for shape, *parts in [first, *rest])
        try:
            peer._stages.append(Rules([SHAPES[shape](*parts, "") for shape, *parts in [first, *rest]], label))
        except ValueError:  # NLTK refuses deeply nested counts
            reject()
    chunker = grammarc.compile_text(f"chunk c:\n%loop {loop}\n{rules}").chunker()
    sentences = [[(f"w{n}", tag) for n, tag in enumerate(tags)] for tags in sentences]
    for sentence in filter(None, sentences):
        assert chunker.chunk(sentence).to_nltk() == peer.parse(sentence)
    assert chunker.spans_many(sentences) == [chunker.spans(sentence) for sentence in sentences]


@needs_data
@pytest.mark.parametrize(
    "path", sorted(NLTK_DATA.glob("grammars/spanish_grammars/*.regexp")), ids=lambda path: path.name
)
@given(st.lists(st.sampled_from(["da0", "ncms", "aq0", "vmi", "sps00", "Fc", "pp3"]), min_size=1))
def test_classroom_rules_work_under_a_header(path, tags):
    rules, sentence = path.read_text("utf-8"), [("w", tag) for tag in tags]
    chunker = grammarc.compile_text(f"chunk c:\n{rules}").chunker()
    assert chunker.chunk(sentence).to_nltk() == nltk.RegexpParser(rules).parse(sentence)


@pytest.mark.parametrize(
    ("rules", "chunks"),
    [
        ("X: {((<A>*)*)+ <B>}", 0),
        ("X: {(<A> | <A> <A>)* <B>}", 0),
        ("X: {<A>* <B> | <A>}", 100_000),
        ("X: {'from' .? .? .? .? .? .? .? .? .? .? .? .? .? .? .? 'to'}", 0),
        ("X: {.* <A> .{30} <B>}", 0),
        ("X: {.+}; <A>}{<A>* <A>", 100_000),
        ("X: {.+}; <A>* <B>{}<A>", 1),
        ("X: {(x=@l)* <B>}; list l:; 'from' | 'from from'", 0),
    ],
)
def test_patterns_that_make_backtracking_explode_finish(rules, chunks):
    assert len(model_for(f"chunk c:; {rules}").chunker().spans([("from", "A")] * 100_000)) == chunks


def test_a_pattern_too_large_is_refused_where_it_stands():
    doubling = "%let A0 = <A>; " + "; ".join(f"%let A{n + 1} = A{n} A{n}" for n in range(60))
    assert codes("chunk c:; X: {((<A>{999}){999}){999}}") == codes(f"{doubling}; chunk c:; X: {{A60}}") == ["too-large"]
    assert chunked(f"X: {{{'(' * 2000}<A>{')' * 2000}}}", "A") == "(X A)"


TRIPS = """
list city:
    'Boston' | 'New York' | 'York'
    'NYC' -> 'New York'
chunk phrases:
    %number seats
    TRIP:  {'from' origin=@city ('via' via=@city)* 'to' destination=@city}
    SEATS: {seats=/\\d.*/}'seats'
    ALL:   verb='Book'{<SEATS> . <TRIP>}
"""


def test_spans_and_fields(both_engines):
    text = "Hello.  Book 1½ seats from Boston via NYC to New\tYork."
    model = grammarc.compile_text(TRIPS)
    _, sentence = model.run([{"word": ["Hello"], "tag": ["_"]}, *map(_untagged, model.tokenizer.sentences(text)[1:])])
    whole, seats, trip = sentence.spans("phrases")
    assert trip.fields == {"origin": "Boston", "via": ["New York"], "destination": "New\tYork"}
    assert (seats.label, seats.start, seats.end, seats.fields) == ("SEATS", 1, 2, {"seats": 1.5})
    assert whole.fields == sentence.fields == {"verb": "Book", **seats.fields, **trip.fields}
    assert text[trip.start_char : trip.end_char] == trip.text == "from Boston via NYC to New\tYork"
    assert sentence["phrases"] == ["O", "B-ALL", *["I-ALL"] * 8, "O"]
    assert sentence["phrases.fields"][6:] == ["B-via", "O", "B-destination", "I-destination", "O"]
    tree = model.chunker().chunk(sentence)
    assert (tree.fields, tree.children[1].children[2].fields) == (whole.fields, trip.fields)


def _untagged(sentence):
    sentence.columns["tag"] = ["_"] * len(sentence)
    return sentence


def test_a_cascade_that_names_only_its_own_chunks_needs_no_tagger():
    (sentence,) = grammarc.compile_text(TRIPS)("Book 2 seats from Boston to New York")
    assert [span.label for span in sentence.spans()] == ["ALL", "SEATS", "TRIP"]


def test_a_capture_follows_its_tokens_through_a_split_and_goes_with_a_chink():
    chunker = model_for("chunk c:; X: {a=<A> b=<B> c=<C> d=<D>}; <A>}{<B>; }<C>{").chunker()
    assert [span.fields for span in chunker.spans(tagged("A B C D"))] == [{"a": "A"}, {"b": "B"}, {"d": "D"}]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12", 12),
        ("1,000.5", 1000.5),
        (".5", 0.5),
        ("3/4", 0.75),
        ("1 1/2", 1.5),
        ("1½", 1.5),
        ("1-1/2", 1.5),
        ("−2", -2),
    ]
    + [(text, None) for text in ("", "-", "1,5", "0,500", "1/0", "1-2", "1 2", "nan", "1e9", "9" * 400)],
)
def test_numbers(text, value):
    assert grammarc.number(text) == value


@pytest.mark.parametrize(
    ("source", "text", "fields"),
    [
        ("list c:; 'St. Louis'; chunk k:; X: {'to' d=@c}", "Go to St. Louis", {"d": "St. Louis"}),
        ("chunk k:; X: {a='st. paul'i}", "In St. Paul", {"a": "St. Paul"}),
        ("chunk k:; %any-case; X: {a=[shape(word) = X]}", "NASA and ibm", {"a": "NASA"}),
        ("%let to = word = 'to'; chunk k:; %any-case; X: {a=[to]}", "TO", {"a": "TO"}),
        ("chunk a:; X: {'in' c=.}; chunk b:; Y: {'to' c=.}; Z: {'in' c=.}", "in Oslo to Rome", {"c": ["Oslo", "Rome"]}),
        ("list c:; 'LA' -> 'L. A.'; chunk k:; C: {@c}; X: {'in' x=[tag = C]}", "in LA", {"x": "L. A."}),
        ("list c:; 'LA' -> 'L. A.'; chunk k:; X: {^ x=[word[1] != @c]}", "LA x", {"x": "LA"}),
        ("%let unused = lower(tag); chunk k:; X: {x=.}", "a", {"x": "a"}),
    ],
)
def test_fields_from_raw_text(source, text, fields):
    assert [sentence.fields for sentence in model_for(source)(text)] == [fields]


def test_a_list_of_tags_matches_earlier_chunks():
    assert chunked("X: {<A>}; Y: {[tag = @l]}; list l:; 'X'", "A") == "(Y (X A))"
    assert model_for("chunk k:; X: {x=.}").tagger("k").sentence("a").fields == {"x": "a"}

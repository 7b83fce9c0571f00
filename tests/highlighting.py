"""The sample that every highlighter must colour alike. `«role text»` marks what is not plain."""

import re

MARKED = r"""«comment # 'a' -> <b>»
«directive %import» english
«directive %let» «field short» «operator =» «function suffix»(«function lower»(word), «number 1..3»)
«keyword tokens»:
    «keyword keep» «regex /['#]\/\d+/i» «comment # a time»
    «keyword suffix» «string "n't"i» «operator |» «string '\''» «operator |» «string ‘it’s’» «operator |» «string “#”»
«keyword grammar» «label syntax»:
    «definition S»«operator ->»NP-SBJ S/NP VP/NP «number [0.5]» «operator |» PRP$«operator ?» «number (1/3)»
    «definition list» «operator →» «field obj»«operator =»«list @city» NP^<S> lists iffy «operator |» «number ε»
    «definition -LRB-» «operator ->» `#` «tag <PRP$|#>»«operator *» «operator \»
    «definition 名詞» «operator ->» N «number (1e-5)»
    «definition VP»[«field NUM»«operator =»«field ?n»]/NP «operator ->» V[«operator +»aux]/NP
«keyword chunk» «label phrases»:
    «label NP»: «operator {»«operator ^» «tag <NN.*>»«operator +» [«field tag» «operator !=» DT]«operator }»
«keyword constraints» «label tag»:
    «keyword remove» VB «keyword if» «keyword not» «keyword first» «keyword or» tag«number [-3..-1]» «operator =» DT
«keyword hmm» «label weather»:
    «directive %end» Rain «number [.1]»
«keyword crf» «label ner»:
    «directive %l2» «number 1.0»
    word«number [-2..2]» «operator &» tag
    «function suffix»(«function stem»(word), «number 2»)
    «label U05»:«macro %x[-1,0]/»«macro %x[0,0]/»«macro %t[0,0,"^\d"]»
«keyword classifier» «label chunk»:
    «directive %model» most-frequent
«keyword dependencies» «label deps»:
«keyword ngram» «label lm»:
«keyword vectors» «label near»:
«keyword test» «label tag»:
    «keyword todo» «keyword accept» «string 'a'»
    «string 'a'» «operator ->» «number 2» «keyword parses»
    «string 'a'» «operator ->» ,/, n't/RB #/# ./. it's/X
"""
_MARK = re.compile("«(\\w+) (.*?)»|(.)", re.DOTALL)
SAMPLE = _MARK.sub(lambda found: found[2] or found[3], MARKED)
ROLES = [found[1] or "" for found in _MARK.finditer(MARKED) for _ in found[2] or found[3]]


def assert_colours(styles, style_of):
    """`styles` has an entry for each character of the sample, and `style_of` gives the one for a role."""
    assert len(styles) == len(SAMPLE)
    wrong = [
        (SAMPLE[max(0, at - 10) : at], character, role, style)
        for at, (character, role, style) in enumerate(zip(SAMPLE, ROLES, styles))
        if not character.isspace() and style != (style_of(role) if role else "")
    ]
    assert not wrong, wrong

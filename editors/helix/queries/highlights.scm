; Written by `python -m editors.generate`. Do not edit.
; The last pattern that matches wins.

(comment) @comment.line
(string) @string
(regex) @string.regexp
(tag) @tag
(list) @constant
(macro) @function.macro
(directive) @keyword.directive
(weight) @constant.numeric
(number) @constant.numeric
(arrow) @operator
(equals) @operator
(variable) @variable.parameter
(operator) @operator
(line (name) @constant.numeric (#match? @constant.numeric "^(ε)$"))
(line (name) @keyword . (string) (#match? @keyword "^(todo|accept|reject|tagged)$"))
(line . (name) @keyword (#match? @keyword "^(abbreviation|keep|prefix|suffix|infix|remove|select|todo|accept|reject|tagged)$"))
(line (name) @function.builtin . (paren) (#match? @function.builtin "^([a-z_]+)$"))
(line (name) @keyword (#match? @keyword "^(if|and|or|not|first|last|parses|probability|total)$"))
(line (name) @variable.parameter . (equals))
(line . (name) @function . (bracket))
(line . (name) @function . (arrow))
(line (name) @type . (colon))
(line . (name) @keyword . (name) . (colon) (#match? @keyword "^(brill|chunk|classifier|constraints|crf|dependencies|grammar|hmm|lexicon|list|ngram|test|tokens|vectors)$"))
(line . (name) @keyword . (colon) (#match? @keyword "^(tokens)$"))

;;; grm-tokens.el --- What grm-mode colours  -*- lexical-binding: t; coding: utf-8 -*-
;; Written by `python -m editors.generate`. Do not edit.

(defconst grm-tokens
  '((punctuation nil "[.,:;!?#]/[.,:#]\\|]/")
    (comment font-lock-comment-face "#[^\n]*")
    (string font-lock-string-face "\\(?:'\\(?:[^'\\\n]\\|\\\\[^\n]\\)*[']\\|\"\\(?:[^\"\\\n]\\|\\\\[^\n]\\)*[\"]\\|[“„]\\(?:[^”“\\\n]\\|\\\\[^\n]\\)*[”“]\\|‘\\(?:[^’\n]\\|’[a-hj-z]\\)*’\\)i?")
    (regex font-lock-doc-face "/\\(?:[^/\\\n]\\|\\\\[^\n]\\)*[/]i?")
    (tag font-lock-type-face "<\\(?:[^><\\\n]\\|\\\\[^\n]\\)*[>]")
    (list font-lock-constant-face "@[^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\(?:-?[^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\)*")
    (macro font-lock-builtin-face "%[xXtTmM]\\[ *@?[+-]?[0-9]+ *, *[0-9]+ *\\(?:, *\"\\(?:[^\"\\\n]\\|\\\\[^\n]\\)*[\"] *\\)?]/?")
    (directive font-lock-preprocessor-face "% ?[a-z][a-z0-9-]*")
    (weight font-lock-constant-face "\\[ *\\(?:[0-9]+\\(?:\\.[0-9]+\\)?\\|\\.[0-9]+\\)\\(?:[eE][+-]?[0-9]+\\)?\\(?: */ *[0-9]+\\)? *]\\|( *\\(?:[0-9]+\\(?:\\.[0-9]+\\)?\\|\\.[0-9]+\\)\\(?:[eE][+-]?[0-9]+\\)?\\(?: */ *[0-9]+\\)? *)\\|\\[ *[+-]?[0-9]+\\(?: *\\.\\. *[+-]?[0-9]+\\)? *]")
    (number font-lock-constant-face "[0-9]+\\.\\.[0-9]+\\|\\(?:[0-9]+\\(?:\\.[0-9]+\\)?\\|\\.[0-9]+\\)\\(?:[eE][+-]?[0-9]+\\)?")
    (arrow font-lock-negation-char-face "\\(?:--?\\|[–—]\\)>\\|[→⟶]")
    (equals font-lock-negation-char-face "==?\\|!=\\|≠")
    (variable font-lock-variable-name-face "\\?[a-z][a-z0-9_]*")
    (operator font-lock-negation-char-face "[|?*+&{}^$\\]")
    (colon nil ":")
    (paren nil "(")
    (bracket nil "\\[")
    (name nil "-[A-Z]+-\\|[^ -@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\(?:[^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|[/^]\\|[.'-][^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|<[0-9A-Za-z_-]*>\\)*\\|`\\(?:[^`\\\n]\\|\\\\[^\n]\\)*[`]"))
  "Each token as (NAME FACE REGEXP). The first that matches wins.")

(defconst grm-words
  '((font-lock-keyword-face "tokens" "[ \t]*\\(?::\\)" t)
    (font-lock-keyword-face "brill\\|chunk\\|classifier\\|constraints\\|crf\\|dependencies\\|grammar\\|hmm\\|lexicon\\|list\\|ngram\\|test\\|tokens\\|vectors" "[ \t]*\\(?:-[A-Z]+-\\|[^ -@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\(?:[^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|[/^]\\|[.'-][^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|<[0-9A-Za-z_-]*>\\)*\\|`\\(?:[^`\\\n]\\|\\\\[^\n]\\)*[`]\\)[ \t]*\\(?::\\)" t)
    (font-lock-type-face "-[A-Z]+-\\|[^ -@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\(?:[^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|[/^]\\|[.'-][^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|<[0-9A-Za-z_-]*>\\)*\\|`\\(?:[^`\\\n]\\|\\\\[^\n]\\)*[`]" "[ \t]*\\(?::\\)" nil)
    (font-lock-function-name-face "-[A-Z]+-\\|[^ -@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\(?:[^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|[/^]\\|[.'-][^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|<[0-9A-Za-z_-]*>\\)*\\|`\\(?:[^`\\\n]\\|\\\\[^\n]\\)*[`]" "[ \t]*\\(?:\\(?:--?\\|[–—]\\)>\\|[→⟶]\\)" t)
    (font-lock-function-name-face "-[A-Z]+-\\|[^ -@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\(?:[^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|[/^]\\|[.'-][^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|<[0-9A-Za-z_-]*>\\)*\\|`\\(?:[^`\\\n]\\|\\\\[^\n]\\)*[`]" "[ \t]*\\(?:\\[[+-]?[A-Za-z]\\)" t)
    (font-lock-variable-name-face "-[A-Z]+-\\|[^ -@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\(?:[^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|[/^]\\|[.'-][^ -#%-/:-@\t\n\r[-^`{-~ ‘’“”„→⟶≠–—]\\|<[0-9A-Za-z_-]*>\\)*\\|`\\(?:[^`\\\n]\\|\\\\[^\n]\\)*[`]" "[ \t]*\\(?:==?\\|!=\\|≠\\)" nil)
    (font-lock-keyword-face "if\\|and\\|or\\|not\\|first\\|last\\|parses\\|probability\\|total" "" nil)
    (font-lock-builtin-face "[a-z_]+" "[ \t]*\\(?:([^0-9.]\\)" nil)
    (font-lock-keyword-face "abbreviation\\|keep\\|prefix\\|suffix\\|infix\\|remove\\|select\\|todo\\|accept\\|reject\\|tagged" "" t)
    (font-lock-keyword-face "todo\\|accept\\|reject\\|tagged" "[ \t]*\\(?:\\(?:'\\(?:[^'\\\n]\\|\\\\[^\n]\\)*[']\\|\"\\(?:[^\"\\\n]\\|\\\\[^\n]\\)*[\"]\\|[“„]\\(?:[^”“\\\n]\\|\\\\[^\n]\\)*[”“]\\|‘\\(?:[^’\n]\\|’[a-hj-z]\\)*’\\)i?\\)" nil)
    (font-lock-constant-face "ε" "" nil))
  "Names with a role, as (FACE SPELLING FOLLOWING OPENS-LINE).")

(provide 'grm-tokens)

" Written by `python -m editors.generate`. Do not edit.
if exists("b:current_syntax") | finish | endif
let b:current_syntax = "grm"

syntax match grmPlain ;-[A-Z]\+-\|[^ -@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)*\|`\%([^`\\]\|\\.\)*[`];
syntax match grmPlain ;\[;
syntax match grmPlain ;(;
syntax match grmPlain ;:;
syntax match grmOperator ;[|?*+&{}^$\\];
syntax match grmField ;?[a-z][a-z0-9_]*;
syntax match grmOperator ;==\=\|!=\|≠;
syntax match grmOperator ;\%(--\=\|[–—]\)>\|[→⟶];
syntax match grmNumber ;[0-9]\+\.\.[0-9]\+\|\%([0-9]\+\%(\.[0-9]\+\)\=\|\.[0-9]\+\)\%([eE][+-]\=[0-9]\+\)\=;
syntax match grmNumber ;\[ *\%([0-9]\+\%(\.[0-9]\+\)\=\|\.[0-9]\+\)\%([eE][+-]\=[0-9]\+\)\=\%( */ *[0-9]\+\)\= *]\|( *\%([0-9]\+\%(\.[0-9]\+\)\=\|\.[0-9]\+\)\%([eE][+-]\=[0-9]\+\)\=\%( */ *[0-9]\+\)\= *)\|\[ *[+-]\=[0-9]\+\%( *\.\. *[+-]\=[0-9]\+\)\= *];
syntax match grmDirective ;% \=[a-z][a-z0-9-]*;
syntax match grmMacro ;%[xXtTmM]\[ *@\=[+-]\=[0-9]\+ *, *[0-9]\+ *\%(, *"\%([^"\\]\|\\.\)*["] *\)\=]/\=;
syntax match grmList ;@[^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\%(-\=[^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\)*;
syntax match grmTag ;<\%([^><\\]\|\\.\)*[>];
syntax match grmRegex ;/\%([^/\\]\|\\.\)*[/]i\=;
syntax match grmString ;\%('\%([^'\\]\|\\.\)*[']\|"\%([^"\\]\|\\.\)*["]\|[“„]\%([^”“\\]\|\\.\)*[”“]\|‘\%([^’]\|’[a-hj-z]\)*’\)i\=;
syntax match grmComment ;#.*;
syntax match grmPlain ;[.,:;!?#]/[.,:#]\|]/;
syntax match grmNumber ;\%(ε\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze;
syntax match grmKeyword ;\%(todo\|accept\|reject\|tagged\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze[ \t]*\%(\%('\%([^'\\]\|\\.\)*[']\|"\%([^"\\]\|\\.\)*["]\|[“„]\%([^”“\\]\|\\.\)*[”“]\|‘\%([^’]\|’[a-hj-z]\)*’\)i\=\);
syntax match grmKeyword ;\%(^\s*\)\@<=\%(abbreviation\|keep\|prefix\|suffix\|infix\|remove\|select\|todo\|accept\|reject\|tagged\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze;
syntax match grmFunction ;\%([a-z_]\+\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze[ \t]*\%(([^0-9.]\);
syntax match grmKeyword ;\%(if\|and\|or\|not\|first\|last\|parses\|probability\|total\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze;
syntax match grmField ;\%(-[A-Z]\+-\|[^ -@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)*\|`\%([^`\\]\|\\.\)*[`]\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze[ \t]*\%(==\=\|!=\|≠\);
syntax match grmDefinition ;\%(^\s*\)\@<=\%(-[A-Z]\+-\|[^ -@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)*\|`\%([^`\\]\|\\.\)*[`]\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze[ \t]*\%(\[[+-]\=[A-Za-z]\);
syntax match grmDefinition ;\%(^\s*\)\@<=\%(-[A-Z]\+-\|[^ -@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)*\|`\%([^`\\]\|\\.\)*[`]\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze[ \t]*\%(\%(--\=\|[–—]\)>\|[→⟶]\);
syntax match grmLabel ;\%(-[A-Z]\+-\|[^ -@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)*\|`\%([^`\\]\|\\.\)*[`]\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze[ \t]*\%(:\);
syntax match grmKeyword ;\%(^\s*\)\@<=\%(brill\|chunk\|classifier\|constraints\|crf\|dependencies\|grammar\|hmm\|lexicon\|list\|ngram\|test\|tokens\|vectors\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze[ \t]*\%(-[A-Z]\+-\|[^ -@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)*\|`\%([^`\\]\|\\.\)*[`]\)[ \t]*\%(:\);
syntax match grmKeyword ;\%(^\s*\)\@<=\%(tokens\)\%([^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|[/^]\|[.'-][^ -#%-/:-@\t\r[-^`{-~ ‘’“”„→⟶≠–—]\|<[0-9A-Za-z_-]*>\)\@!\ze[ \t]*\%(:\);

highlight default link grmComment Comment
highlight default link grmString String
highlight default link grmRegex SpecialChar
highlight default link grmTag Tag
highlight default link grmList Constant
highlight default link grmMacro Macro
highlight default link grmDirective PreProc
highlight default link grmNumber Number
highlight default link grmOperator Operator
highlight default link grmKeyword Keyword
highlight default link grmLabel Type
highlight default link grmDefinition Function
highlight default link grmField Identifier
highlight default link grmFunction Function

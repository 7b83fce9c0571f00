#!/bin/sh
# Adds .grm to Helix's configuration. Needs tree-sitter and a C compiler.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
config=${XDG_CONFIG_HOME:-$HOME/.config}/helix
for program in tree-sitter "${CC:-cc}"; do
    command -v "$program" >/dev/null || { echo "error: $program is not on PATH" >&2; exit 1; }
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$here/src" "$work"
(cd "$work" && tree-sitter generate --abi 14 src/grammar.json && "${CC:-cc}" -shared -fPIC -O2 -Isrc src/parser.c -o grm.so)

mkdir -p "$config/runtime/grammars" "$config/runtime/queries/grm"
mv "$work/grm.so" "$config/runtime/grammars/"
cp "$here/queries/highlights.scm" "$config/runtime/queries/grm/"
if ! grep -qs '^\[language-server\.grammarc\]' "$config/languages.toml"; then
    { echo; cat "$here/languages.toml"; } >>"$config/languages.toml"
fi
echo "added .grm to $config"

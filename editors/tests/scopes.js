// Prints the scope that VS Code's own tokeniser gives each character of a file: node scopes.js EXTENSION FILE
const fs = require("node:fs");
const path = require("node:path");

const [extension, file] = process.argv.slice(2);
const installed = require("node:module").createRequire(path.join(extension, "package.json"));
const [textmate, oniguruma] = [installed("vscode-textmate"), installed("vscode-oniguruma")];

const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(installed.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async () => installed("./syntaxes/grm.tmLanguage.json"),
});
registry.loadGrammar("source.grm").then((grammar) => {
  const scopes = fs.readFileSync(file, "utf8").split(/(?<=\n)/).flatMap((line) => {
    const { tokens } = grammar.tokenizeLine(line.trimEnd(), textmate.INITIAL);
    return line.split("").map((_, at) => tokens.find((token) => at < token.endIndex)?.scopes[1] ?? "");
  });
  console.log(JSON.stringify(scopes));
});

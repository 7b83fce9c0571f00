// The editor's side of the panel: asks the server about the sentence, and opens rules. media/panel.js draws.
const { randomUUID } = require("node:crypto");
const path = require("node:path");
const vscode = require("vscode");

const PAUSE_MS = 150;

class Panel {
  #context;
  #server;
  #view;
  #document; // the .grm file that was last in front
  #visiting; // a file that a click on a node opened
  #sentence;
  #timer;
  #asked = 0;

  constructor(context, server) {
    this.#context = context;
    this.#server = server;
    this.#sentence = context.workspaceState.get("sentence", "");
    this.#follow(vscode.window.activeTextEditor);
    context.subscriptions.push(
      vscode.window.onDidChangeActiveTextEditor((editor) => this.#follow(editor)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.#refresh()),
      vscode.workspace.onDidOpenTextDocument((document) => document.languageId === "grm" && this.#refresh()),
      // Any .grm file may be an import of this one.
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.languageId === "grm" && this.#refresh()),
      vscode.workspace.onDidCloseTextDocument((document) => document === this.#document && this.#refresh()),
      // New diagnostics are the sign that training has ended, or that a file on disk has changed.
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some((uri) => String(uri) === String(this.#document?.uri))) this.#refresh();
      }),
      server.onDidRestart(() => this.#refresh()),
    );
  }

  open() {
    this.#visiting = undefined;
    this.#follow(vscode.window.activeTextEditor);
    if (this.#view) return this.#view.reveal();
    const media = vscode.Uri.joinPath(this.#context.extensionUri, "media");
    const options = { enableScripts: true, localResourceRoots: [media] };
    this.#view = vscode.window.createWebviewPanel("grammarc", "Try a Sentence", vscode.ViewColumn.Beside, options);
    this.#view.onDidDispose(() => (this.#view = undefined));
    this.#view.webview.onDidReceiveMessage((message) => this.#receive(message));
    this.#view.webview.html = page(this.#view.webview, media);
  }

  #follow(editor) {
    if (editor?.document.languageId !== "grm" || editor.document === this.#visiting) return;
    this.#visiting = undefined;
    this.#document = editor.document;
    this.#refresh();
  }

  #receive({ type, sentence, location }) {
    if (type === "open") return this.#show(location);
    if (type === "ready") this.#view.webview.postMessage({ sentence: this.#sentence });
    if (type === "sentence") {
      this.#sentence = sentence;
      this.#context.workspaceState.update("sentence", sentence);
    }
    this.#refresh();
  }

  #refresh() {
    clearTimeout(this.#timer);
    const asked = ++this.#asked;
    if (!this.#view) return;
    this.#timer = setTimeout(async () => {
      // The panel may have taken the focus before any editor was seen to have it.
      if (!this.#document || this.#document.isClosed) {
        this.#document = vscode.window.visibleTextEditors.find((each) => each.document.languageId === "grm")?.document;
      }
      const document = this.#document;
      const answer = await this.#answer(document).catch((error) => ({ error: error.message }));
      const file = document ? path.basename(document.fileName) : "";
      if (asked === this.#asked) this.#view?.webview.postMessage({ file, answer });
    }, PAUSE_MS);
  }

  async #answer(document) {
    if (!document) return { error: "Open a .grm file." };
    if (!this.#sentence.trim()) return {};
    return this.#server.request("grammarc/try", { uri: String(document.uri), sentence: this.#sentence });
  }

  async #show({ uri, range: { start, end } }) {
    const beside = vscode.window.visibleTextEditors.find((editor) => editor.document === this.#document);
    const target = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    // A rule may be in an import. The panel stays with the file that it was showing.
    this.#visiting = target;
    await vscode.window.showTextDocument(target, {
      viewColumn: beside?.viewColumn ?? vscode.ViewColumn.One,
      selection: new vscode.Range(start.line, start.character, end.line, end.character),
      preview: false,
    });
  }
}

/** No text of the user's goes in here: it arrives in messages. */
function page(webview, media) {
  const address = (name) => webview.asWebviewUri(vscode.Uri.joinPath(media, name));
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${address("panel.css")}">
  <title>Try a Sentence</title>
</head>
<body>
  <header>
    <input id="sentence" aria-label="Sentence" placeholder="Type a sentence" spellcheck="false" autocomplete="off">
    <span id="file"></span>
  </header>
  <p id="error" role="status"></p>
  <main id="result"></main>
  <script nonce="${nonce}" src="${address("panel.js")}"></script>
</body>
</html>`;
}

module.exports = { Panel };

// Starting and stopping the language server.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { locateServer } = require("./locate");

class Server {
  #client;
  #problem = "";
  #settled = Promise.resolve();
  #log = vscode.window.createOutputChannel("grammarc");
  #restarted = new vscode.EventEmitter();
  onDidRestart = this.#restarted.event;

  /** Restarts queue up, so that there is never more than one server. */
  restart() {
    this.#settled = this.#settled.then(async () => {
      await this.stop();
      this.#problem = await this.#start();
      this.#restarted.fire();
    });
    return this.#settled;
  }

  async stop() {
    const client = this.#client;
    this.#client = undefined;
    await client?.dispose().catch((error) => this.#log.appendLine(error.message));
  }

  async request(method, params) {
    await this.#settled;
    if (!this.#client) throw new Error(this.#problem);
    return this.#client.sendRequest(method, params);
  }

  /** Says why there is no server, if there is none. */
  async #start() {
    if (!vscode.workspace.isTrusted) return "Trust this workspace to check and run its grammars.";
    const { command, problem } = await locateServer();
    if (!command) return this.#report(problem);
    this.#log.appendLine(`Starting ${command}`);
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "grm" }));
    const client = new LanguageClient("grammarc", { command }, { documentSelector, outputChannel: this.#log });
    try {
      await client.start();
    } catch (error) {
      return this.#report(`${command} did not start: ${error.message}`);
    }
    this.#client = client;
    return "";
  }

  #report(problem) {
    const actions = {
      "Open Settings": () => vscode.commands.executeCommand("workbench.action.openSettings", "grammarc.serverPath"),
      "Try Again": () => this.restart(),
    };
    // A notification turns [text](target) into a link, and the problem may quote a setting.
    const message = problem.replaceAll("](", "] (");
    vscode.window.showErrorMessage(message, ...Object.keys(actions)).then((chosen) => actions[chosen]?.());
    return problem;
  }
}

module.exports = { Server };

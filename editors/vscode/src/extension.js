const vscode = require("vscode");
const { pythonEnvironments } = require("./locate");
const { Panel } = require("./panel");
const { Server } = require("./server");

let server;

async function activate(context) {
  server = new Server();
  const panel = new Panel(context, server);
  const restart = () => server.restart();
  context.subscriptions.push(
    vscode.commands.registerCommand("grammarc.openPanel", () => panel.open()),
    vscode.commands.registerCommand("grammarc.restartServer", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("grammarc") && restart()),
  );
  restart();
  (await pythonEnvironments())?.onDidChangeActiveEnvironmentPath(restart, undefined, context.subscriptions);
}

module.exports = { activate, deactivate: () => server?.stop() };

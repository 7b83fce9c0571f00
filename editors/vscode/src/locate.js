// Finding grammarc-lsp.
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");

const WINDOWS = process.platform === "win32";
const PROGRAM = WINDOWS ? "grammarc-lsp.exe" : "grammarc-lsp";

/** The environments of the Python extension, if it is installed and works. */
async function pythonEnvironments() {
  try {
    return (await vscode.extensions.getExtension("ms-python.python")?.activate())?.environments;
  } catch {
    return undefined;
  }
}

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Gives `{command}`, or `{problem}` to tell the user. */
async function locateServer() {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const roots = folders.map((folder) => folder.uri.fsPath);
  const setting = vscode.workspace.getConfiguration("grammarc").get("serverPath", "").trim();
  if (setting) {
    const written = setting.replace(/^~(?=[\\/])/, () => os.homedir()).replace(/^\$\{workspaceFolder\}/, ".");
    const command = [...roots, os.homedir()].map((root) => path.resolve(root, written)).find(isProgram);
    return command ? { command } : { problem: `The setting grammarc.serverPath names no program: ${setting}` };
  }

  // The Python extension gives either an interpreter or its environment's folder.
  const active = (await pythonEnvironments())?.getActiveEnvironmentPath(folders[0]?.uri)?.path;
  const environments = [
    active,
    active && path.dirname(active),
    process.env.VIRTUAL_ENV,
    process.env.CONDA_PREFIX,
    ...roots.flatMap((root) => [path.join(root, ".venv"), path.join(root, "venv")]),
  ].filter(Boolean);
  const command = [
    ...environments.flatMap((folder) => [folder, path.join(folder, WINDOWS ? "Scripts" : "bin")]),
    ...(process.env.PATH ?? "").split(path.delimiter),
  ]
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, PROGRAM))
    .find(isProgram);
  const problem =
    "grammarc-lsp was not found. Run `pip install .` in grammarc's folder, " +
    "then select that Python environment or set grammarc.serverPath.";
  return command ? { command } : { problem };
}

module.exports = { locateServer, pythonEnvironments };

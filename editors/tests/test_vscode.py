"""The packaged extension, in code-server on loopback, seen through Chromium. Screenshots go to the build folder."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from editors.generate import FOLDER, STYLES
from tests.highlighting import assert_colours

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

BUILD = FOLDER.parent / os.environ.get("BUILD", "build")
PATIENCE_MS = 90_000
SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "chat.disableAIFeatures": True,
    "security.workspace.trust.startupPrompt": "always",
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "breadcrumbs.enabled": False,
    "editor.minimap.enabled": False,
    "editor.fontFamily": "'DejaVu Sans Mono', monospace",
    "editor.fontSize": 13,
    "files.autoSave": "off",
}
TRIPS = """list city:
    'Boston' | 'Denver' | 'New York'

lexicon tag:
    'book'         -> VB
    'a' | 'the'    -> DT
    'from' | 'to'  -> IN
    /[A-Z].*/      -> NNP
    *              -> NN

chunk trips:
    TRIP: {'to' destination=@city}

grammar request:
    VP -> <VB> NP [0.7] | VP PP
    NP -> <DT> <NN> [0.5] | NP PP [0.2] | @city
    PP -> <IN> NP

test request:
    'book a flight to Boston' -> 2 parses
    accept 'book the next flight'
"""


@pytest.fixture(scope="module")
def vsix(needs):
    needs("make", "node", "npm")
    subprocess.run(["make", "vsix", f"BUILD={BUILD}"], cwd=FOLDER.parent, check=True)
    return BUILD / "grammarc.vsix"


@pytest.fixture
def address(needs, vsix, run, home, monkeypatch):
    """A code-server with the extension, which has no grammarc-lsp on its PATH."""
    needs("code-server", "chromium")
    (home / "trips.grm").write_text(TRIPS)
    user = home.parent / "data" / "code-server" / "User"
    user.mkdir(parents=True)
    (user / "settings.json").write_text(json.dumps(SETTINGS))
    folders = [folder for folder in os.get_exec_path() if not shutil.which("grammarc-lsp", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    monkeypatch.setenv("EXTENSIONS_GALLERY", "{}")
    monkeypatch.setenv("PASSWORD", secrets.token_hex())
    run("code-server", "--install-extension", vsix)

    log = home.parent / "code-server.log"
    command = ["code-server", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    with log.open("w") as stream:
        server = subprocess.Popen([*command, "--disable-proxy"], stdout=stream, stderr=stream, start_new_session=True)
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not (found := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield found[0]
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()


@pytest.fixture
def page(address, home):
    expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=[offline])
        page = browser.new_page(viewport={"width": 1200, "height": 620})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{address}/?folder={home}")
        page.fill("input[type=password]", os.environ["PASSWORD"])
        page.keyboard.press("Enter")
        yield page
        page.screenshot(path=BUILD / "vscode-last.png")
        browser.close()


def command(page, title):
    page.keyboard.press("F1")
    page.locator(".quick-input-box input").fill(f">{title}")
    page.locator(".quick-input-list .monaco-list-row", has_text=title).first.click()


def test_colours(vsix, run):
    scopes = run("node", Path(__file__).with_name("scopes.js"), BUILD / "vscode", "sample.grm")
    assert_colours(json.loads(scopes), lambda role: f"{STYLES[role].textmate}.grm")


def test_from_an_untrusted_folder_to_a_live_panel(page, home):
    panel = page.frame_locator("iframe.webview").frame_locator("#active-frame")
    editor = page.locator(".editor-instance .view-lines").first

    # Untrusted, no server is even looked for.
    page.get_by_role("button", name="No, I don't trust").click()
    page.get_by_role("treeitem", name="trips.grm").click()
    page.get_by_role("button", name="Try a Sentence").click()
    panel.locator("#sentence").fill("book a flight to Boston")
    expect(panel.locator("#error")).to_contain_text("Trust this workspace")

    # Trusted, it says what to do, and then finds the server in the workspace's environment.
    page.get_by_role("button", name="Restricted Mode").first.click()
    page.get_by_role("button", name="Trust", exact=True).click()
    expect(page.locator(".notification-toast", has_text="grammarc-lsp was not found")).to_be_visible()
    (home / ".venv").symlink_to(sys.prefix)
    page.get_by_role("button", name="Try Again").click()
    page.get_by_role("button", name="Close Modal Editor").click()

    expect(panel.locator("figure")).to_have_count(2)
    expect(panel.locator("figure").first.locator(".word")).to_have_count(5)
    expect(panel.locator(".labels td")).to_have_text(["VB", "DT", "NN", "IN", "NNP"])
    expect(panel.locator("dd")).to_have_text("Boston")
    expect(page.locator(".codelens-decoration", has_text="2 parses")).to_be_visible()
    expect(page.locator(".squiggly-error")).to_have_count(1)  # the failing test
    command(page, "View: Toggle Primary Side Bar Visibility")
    command(page, "Notifications: Clear All Notifications")
    page.mouse.move(0, 0)
    page.wait_for_timeout(2000)
    page.screenshot(path=BUILD / "vscode.png")

    # Nodes lead to their rules, and the panel follows an unsaved edit.
    position = page.locator("#status\\.editor\\.selection")
    panel.locator(".span").click()
    expect(position).to_contain_text("Ln 12,")
    panel.locator(".node", has_text="PP").first.click()
    expect(position).to_contain_text("Ln 17,")
    page.keyboard.press("End")
    page.keyboard.insert_text(" | 'to' @city")
    expect(panel.locator("h2")).to_contain_text("4 parses")

    command(page, "Format Document")
    expect(editor).to_contain_text(re.compile(r"'to'\s->\sIN"))

    markup = "<img/src=x/onerror=alert(1)>"
    panel.locator("#sentence").fill(f"book {markup} {markup}")
    expect(panel.locator(".words td").last).to_have_text(markup)
    expect(panel.locator(".failure")).to_be_visible()
    expect(panel.locator("img")).to_have_count(0)

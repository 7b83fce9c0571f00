"""Runs the manual. Each page gets an empty folder, and its blocks run in order.

A block whose first line is `# name.ext` is saved under that name, `console` blocks run in a shell, and `pycon`
blocks are doctests. Any other `grm` block must have no errors.
"""

import doctest
import html
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import grammarc
from benchmarks import chart
from docs import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def run_console(body):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"}
    for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        done = subprocess.run(command, shell=True, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.stdout.decode().rstrip("\n") == expected.rstrip("\n"), command


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, files):
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for language, body in BLOCK.findall(page.read_text("utf-8")):
        if language == "console":
            run_console(body)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
            names = test.globs
        elif saved := re.match(r"# (\S+\.\w+)\n", body):
            files({saved[1]: body if language == "grm" else body[saved.end() :]})
        elif language == "grm":
            assert [str(found) for found in grammarc.check_text(body) if found.severity == "error"] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_readme_lists_the_page_and_its_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in (ROOT / "README.md").read_text("utf-8")
    for name, anchor in re.findall(r"\]\(([\w/.-]*)#?([\w-]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], name


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.text(), "run: python -m docs.reference"


def test_the_chart_is_current():
    shown = re.findall(r">([^<>]+)</text>", chart.CHART.read_text("utf-8"))
    for section in chart.SECTIONS:
        bars = list(chart.bars(section))
        assert bars and all(html.escape(bar.work, quote=False) in shown for bar in bars), "run: make chart"
        assert "\n".join(f"{bar.ratio:g}x" for bar in bars) in "\n".join(shown), "run: make chart"

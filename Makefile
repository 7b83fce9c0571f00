PYTHON ?= python3
PYTHONS ?= $(PYTHON)
BUILD ?= build
BIN := .venv/bin

.PHONY: demo english test lint bench chart vsix test-editors test-install

demo: .venv/installed
	$(BIN)/grammarc compile examples/flights.grm -o $(BUILD)/flights.grmc
	$(BIN)/python examples/embed.py $(BUILD)/flights.grmc < examples/flights.txt

# Trains the standard library's tagger. CORPORA holds ewt/train.conllu and gum/train.conllu.
english: .venv/installed
	@test -d "$(CORPORA)" || { echo "error: name the corpora's folder, as in make english CORPORA=data" >&2; exit 1; }
	mkdir -p $(BUILD)/english
	cp grammarc/stdlib/english_training.grm $(BUILD)/english
	ln -sfn "$$(cd "$(CORPORA)" && pwd)" $(BUILD)/english/corpora
	$(BIN)/grammarc compile $(BUILD)/english/english_training.grm -o grammarc/stdlib/english.grmc

test: .venv/installed
	$(BIN)/pytest -q -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m benchmarks $(ONLY)

# Draws docs/speed.svg from the tables of docs/speed.md.
chart: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[chart]"
	$(BIN)/python -m benchmarks.chart

vsix:
	@command -v npm >/dev/null || { echo "error: make vsix needs Node.js 20 or newer, with npm" >&2; exit 1; }
	mkdir -p $(BUILD)
	cp -R editors/vscode $(BUILD)
	cd $(BUILD)/vscode && npm install --ignore-scripts --no-audit --no-fund && npm run package -- --out ../grammarc.vsix

# Real editors. Each test says what it needs and does not find on PATH.
test-editors: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[editor-tests]"
	BUILD=$(BUILD) $(BIN)/pytest -q -rs editors/tests

# The last commit, installed into clean environments of each of PYTHONS. ONLY picks tests by name.
test-install: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[install-tests]"
	PYTHONS="$(PYTHONS)" $(BIN)/pytest -q -rs -k "$(ONLY)" tests/install

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

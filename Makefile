PYTHON ?= python3
BUILD ?= build
BIN := .venv/bin

.PHONY: demo test lint bench vsix test-editors

demo: .venv/installed
	$(BIN)/grammarc compile examples/bears.grm -o build/bears.grmc
	$(BIN)/grammarc parse build/bears.grmc "bears saw cops with binoculars" --all

test: .venv/installed
	$(BIN)/pytest -q -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m benchmarks $(ONLY)

vsix:
	@command -v npm >/dev/null || { echo "error: make vsix needs Node.js 20 or newer, with npm" >&2; exit 1; }
	mkdir -p $(BUILD)
	cp -R editors/vscode $(BUILD)
	cd $(BUILD)/vscode && npm install --ignore-scripts --no-audit --no-fund && npm run package -- --out ../grammarc.vsix

# Real editors. Each test says what it needs and does not find on PATH.
test-editors: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[editor-tests]"
	BUILD=$(BUILD) $(BIN)/pytest -q -rs editors/tests

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

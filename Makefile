PYTHON ?= python3
BIND ?= 127.0.0.1:8000
BIN := .venv/bin

.PHONY: run test lint requirements

run: .venv/installed
	@exec $(BIN)/muram serve --bind $(BIND)

test: .venv/installed-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	home=$$(mktemp -d); MURAM_HOME=$$home $(BIN)/muram makemigrations --check --dry-run; status=$$?; rm -r $$home; exit $$status

# Pins what pyproject.toml asks for. Needs uv on PATH.
requirements:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate --extra neural pyproject.toml -o requirements.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate --extra test --extra lint -c requirements.txt pyproject.toml -o requirements-dev.txt

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Muram needs Python 3.11 or newer. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@

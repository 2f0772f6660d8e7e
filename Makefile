PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
LOCK := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --quiet \
	--custom-compile-command "make lock"

.PHONY: install test lint demo bench lock

install: .venv/has-tools

.venv/has-smelt: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "smelt needs Python 3.11 or later: make PYTHON=python3.11" >&2; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) --requirement requirements.lock
	$(PIP) --no-deps --editable .
	$(BIN)/python -m compileall -q smelt
	@touch $@

.venv/has-tools: .venv/has-smelt requirements-dev.lock
	$(PIP) --requirement requirements-dev.lock
	@touch $@

test: install
	$(BIN)/pytest --numprocesses auto

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict benchmarks examples
	$(BIN)/lint-imports

demo: .venv/has-smelt
	@$(BIN)/python examples/demo.py

# For example: make bench BENCH="--models 200 --dbt-env /tmp/dbt"
bench: .venv/has-smelt
	$(BIN)/python -m benchmarks $(BENCH)

# Keeps the pins that still fit. To move them all: make lock UPGRADE=--upgrade
lock: .venv/has-smelt
	$(PIP) uv
	$(LOCK) $(UPGRADE) --all-extras --output-file requirements-dev.lock
	$(LOCK) --constraint requirements-dev.lock --no-annotate --output-file requirements.lock

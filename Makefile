PYTHON ?= python3
MAMBA ?= micromamba
TOOLS := build/tools
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
SERVERS := $(BIN)/python -m tests.conformance.servers
LOCK := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --quiet \
	--custom-compile-command "make lock"

.PHONY: install test soak lint demo bench lock picture
.PHONY: test-engines has-postgres bench-postgres
.PHONY: check-api check-browser check-packaging check-workflows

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

# Random projects, judged by DuckDB; then wrong rules, planted to show that the judge notices.
soak: install
	$(BIN)/python -m tests.generated.soak
	$(BIN)/python -m tests.generated.faults
	$(BIN)/python -m tests.histories.soak
	$(BIN)/python -m tests.histories.faults

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict benchmarks examples
	$(BIN)/lint-imports

# The conformance suite, on real servers that last as long as it does. See docs/engines.md.
test-engines: install has-postgres $(TOOLS)/trino/opt/trino-server
	$(SERVERS) $(WORKER) postgres trino -- $(BIN)/pytest --numprocesses 2 tests/conformance/check_*.py

has-postgres:
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || command -v initdb >/dev/null || \
		{ apt-get update -qq && apt-get install -y -qq --no-install-recommends postgresql; }

$(TOOLS)/trino/opt/trino-server:
	@command -v java >/dev/null || \
		{ apt-get update -qq && apt-get install -y -qq --no-install-recommends default-jre-headless; }
	$(MAMBA) create --yes --quiet --prefix "$(CURDIR)/$(TOOLS)/trino" --no-deps \
		--override-channels --channel conda-forge trino-server=434

# These checks need more than Python, so they are not part of `make test`. See docs/ci.md.
check-api: install $(TOOLS)/has-npm-packages
	SMELT_TEST_OPENAPI=$(TOOLS)/node_modules/@octokit/openapi/generated/api.github.com.json \
		$(BIN)/pytest --numprocesses auto tests/github/test_ci.py tests/github/test_comment.py

check-browser: install $(TOOLS)/has-npm-packages
	$(BIN)/pytest tests/github/check_browser.py tests/page/check_browser.py

check-packaging: install
	$(BIN)/pytest --numprocesses 2 tests/github/check_packaging.py

check-workflows: install $(TOOLS)/conda/bin/actionlint
	$(BIN)/pytest tests/github/check_workflows.py

picture: install $(TOOLS)/has-npm-packages
	$(BIN)/python -m tests.github.browser
	$(BIN)/python -m tests.page.browser

$(TOOLS)/has-npm-packages:
	npm install --prefix $(TOOLS) --no-save --no-audit --no-fund --ignore-scripts \
		@octokit/openapi@24.0.0 github-markdown-css@5.9.0 mermaid@13.0.0
	@touch $@

$(TOOLS)/conda/bin/actionlint:
	$(MAMBA) create --yes --quiet --prefix "$(CURDIR)/$(TOOLS)/conda" \
		--override-channels --channel conda-forge actionlint=1.7.12

demo: .venv/has-smelt
	@$(BIN)/python examples/demo.py

# For example: make bench BENCH="--models 200 --suite review"
bench: install
	$(BIN)/python -m benchmarks $(BENCH)

bench-postgres: install has-postgres
	$(SERVERS) postgres -- $(BIN)/python -m benchmarks --suite postgres $(BENCH)

# Keeps the pins that still fit. To move them all: make lock UPGRADE=--upgrade
lock: .venv/has-smelt
	$(PIP) uv
	$(LOCK) $(UPGRADE) --all-extras --output-file requirements-dev.lock
	$(LOCK) --constraint requirements-dev.lock --no-annotate --output-file requirements.lock

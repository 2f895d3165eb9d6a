PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint oracle bench

demo: .venv/.installed  ## Generate the example's catalog and serve it
	cd example && ../$(BIN)/sitegen docs generate && ../$(BIN)/sitegen docs serve $(SERVE_FLAGS)

test: .venv/.testing  ## Run the tests; those that lack a real part skip and say which
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile $(TEST_FLAGS)

lint: .venv/.testing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

oracle: .venv-dbt/.installed .venv-snowflake/.installed .venv-bigquery/.installed  ## dbt-core and the emulators

bench: .venv/.testing  ## Install the peers and time them beside sitegen
	$(BIN)/python -m benchmarks $(BENCH_FLAGS)

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) --editable .
	touch $@

.venv/.testing: .venv/.installed
	$(BIN)/python $(PIP) --editable '.[test,lint]'
	touch $@

# Each has an environment of its own, since their dependencies conflict with ours.
.venv-%/.installed: tests/warehouses/emulators/%.txt
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python $(PIP) --requirement $<
	touch $@

.venv-dbt/.installed:
	$(PYTHON) -m venv .venv-dbt
	.venv-dbt/bin/python $(PIP) 'dbt-core>=1.11,<1.12' 'dbt-duckdb>=1.12,<1.13' 'dbt-postgres<1.12' pytz
	touch $@

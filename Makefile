PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist loadfile
run_night = cd example && ../$(BIN)/sitegen docs generate --build --vars "night: $(1)"

.PHONY: demo quick test lint oracle bench

demo: .venv/.installed example/.sitegen/.past  ## Generate the example's catalog, with a past, and serve it
	$(call run_night,10)
	cd example && ../$(BIN)/sitegen docs serve $(SERVE_FLAGS)

# Real runs, each on another night's made-up data (example/macros/made_up_night.sql).
example/.sitegen/.past: | .venv/.installed
	@for night in 1 2 3 4 5 6 7 8 9; do \
		echo "Running the example on night $$night of 10"; \
		log=$$($(call run_night,$$night) --quiet 2>&1) || { echo "$$log"; exit 1; }; \
	done
	@touch $@

quick: .venv/.testing  ## Run a sample of the tests (tests/quick.py), and name the slowest
	SITEGEN_TEST_QUICK=1 $(PYTEST) --quiet --durations 3 $(TEST_FLAGS)

test: .venv/.testing  ## Run all the tests; the last lines say which real parts were missing
	$(PYTEST) $(TEST_FLAGS)

lint: .venv/.testing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

oracle: .venv-dbt/.installed .venv-snowflake/.installed .venv-bigquery/.installed .venv-adapters/.installed .venv-trino/.installed  ## dbt-core, the emulators and Trino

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

.venv-trino/.installed:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv-trino" --channel conda-forge trino-server=434
	touch $@

# Only their source, from which a test lists each adapter's settings.
.venv-adapters/.installed: tests/warehouses/dbt_adapters.txt | .venv/.installed
	$(BIN)/python $(PIP) --no-deps --no-compile --upgrade --target .venv-adapters --requirement $<
	touch $@

.venv-dbt/.installed: tests/install_dbt.py
	$(PYTHON) -m venv --clear .venv-dbt
	.venv-dbt/bin/python -P $<
	touch $@

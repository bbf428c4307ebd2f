# Every target does the set-up that it needs: system packages, .venv and the build.

PYTHON ?= python3
BUILD := build/dev
BIN := $(CURDIR)/.venv/bin
CPP_FILES = $(shell find src tests examples -name '*.h' -o -name '*.cpp' -o -name '*.c')

export PATH := $(BIN):$(PATH)
export PYTHONPATH := $(CURDIR)/python
# Lets ccache share objects between checkouts.
export CCACHE_BASEDIR := $(CURDIR)

.PHONY: demo test ecosystem hunt fuzz sanitize lint format build configure dist arm docs clean

demo: build
	$(BIN)/python examples/sales_report.py

test: build
	$(BIN)/python tools/run_tests.py $(BUILD)

ecosystem: build build/ecosystem/installed
	build/ecosystem/bin/python tests/ecosystem/libraries/compare.py

build/ecosystem/installed: tests/ecosystem/libraries/requirements.txt
	$(BIN)/python -m venv build/ecosystem
	build/ecosystem/bin/pip install --quiet -r $<
	touch $@

hunt: build
	$(BIN)/python tests/engine/hunt.py 0 100000
	$(BIN)/python tests/sql/random_sql.py 0 100000

fuzz: build
	sh tools/fuzz.sh

sanitize: .venv/installed
	sh tools/sanitize.sh address,undefined
	sh tools/sanitize.sh thread

lint: configure
	$(BIN)/cmake --build $(BUILD) --target series_stub
	$(BIN)/python tools/check_layers.py
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	$(BIN)/python tools/run_clang_tidy.py $(BUILD)

format: build
	$(BIN)/python tools/api_reference.py
	$(BIN)/python tools/sql_reference.py
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format
	@$(BIN)/clang-format -i $(CPP_FILES)

build: configure
	$(BIN)/cmake --build $(BUILD) --parallel $(shell nproc)

configure: .venv/installed
	@test -f $(BUILD)/build.ninja || $(BIN)/cmake -S . -B $(BUILD) -G Ninja \
	  -DFRAZIL_PYTHON=ON -DFRAZIL_TESTS=ON -DPython_EXECUTABLE=$(BIN)/python

dist:
	sh tools/packages/build.sh
	sh tools/packages/try.sh

arm: .venv/installed
	sh tools/arm/test.sh

docs: build build/docs/installed
	build/docs/bin/mkdocs build --strict

build/docs/installed: requirements-docs.txt
	$(BIN)/python -m venv build/docs
	build/docs/bin/pip install --quiet -r $<
	touch $@

.venv/installed: requirements-dev.txt tools/set_up.sh
	PYTHON=$(PYTHON) sh tools/set_up.sh
	touch $@

clean:
	rm -rf build dist python/frazil/_core.*.so python/frazil/series/expression_methods.pyi

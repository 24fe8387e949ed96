# Each target does its own set-up in .venv, and needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
# Without a cache, each test process compiles the package and every test again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint certificates coq

demo: .venv/.installed
	mkdir -p build
	$(BIN)/rigorous-calib prove calibrated --loss "focal(2)" -K 1000 -o build/focal.json
	$(BIN)/rigorous-calib verify build/focal.json --arithmetic mpfr
	$(BIN)/rigorous-calib explain build/focal.json

test: .venv/.installed-test
	$(BIN)/python -m pytest -q -rfEs -n auto --maxprocesses 4 -m "not slow"

test-slow: .venv/.installed-test
	$(BIN)/python -m pytest -q -rfEs -n auto --maxprocesses 4 -m slow

lint: .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

certificates: .venv/.installed
	$(BIN)/rigorous-calib verify certificates --arithmetic arb
	$(BIN)/rigorous-calib verify certificates --arithmetic mpfr
	$(BIN)/rigorous-calib regenerate certificates/claims.toml --check --jobs 2

# This alone needs Coq: docs/coq.md says how to install it.
coq: .venv/.installed-test
	coqc --version
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 tests/coq/headlines.py

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	touch $@

.venv/.installed-test: .venv/.installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[test]"
	touch $@

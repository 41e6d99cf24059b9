PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run demo test lint check-install bench train-setup constraints

run: $(VENV)/.ready  ## serve on http://127.0.0.1:8000; ARGS="--port 9000" passes options
	$(BIN)/tonearm serve $(ARGS)

demo: $(VENV)/.ready
	$(BIN)/tonearm demo

test: lint
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check-install: $(VENV)/.dev  ## the wheel on Python 3.13 with the newest libraries, and on 3.11 with the oldest
	$(BIN)/pytest $(or $(ARGS),tests/install/check_*.py)

bench: $(VENV)/.dev
	$(INSTALL) librosa
	$(BIN)/python -m bench.speed $(ARGS)

train-setup: $(VENV)/.dev  ## adds PyTorch and TensorFlow, to rebuild the shipped models
	$(INSTALL) --editable '.[train]'

constraints:  ## pins the versions that are installed now
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(VENV)/.ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' || { \
		echo "Tonearm needs Python 3.11, 3.12 or 3.13. Install one, then: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; }
	@$(PYTHON) -m venv $(VENV) || { echo "Python's venv module is missing. Run: apt-get install python3-venv"; exit 1; }
	@echo "Installing Tonearm into $(VENV). This takes a minute or two, once."
	$(INSTALL) --editable '.[all]'
	@$(BIN)/python -c 'import lightgbm' || { \
		echo "OpenMP is missing. Run: apt-get install libgomp1 (Debian, Ubuntu), dnf install libgomp (Fedora) or brew install libomp (macOS)"; exit 1; }
	@touch $@

$(VENV)/.dev: $(VENV)/.ready
	$(INSTALL) --editable '.[dev]'
	@touch $@

include deploy/deploy.mk

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: serve test lint install install-cuda install-train install-dev lock

serve: install
	$(BIN)/rotordx serve

test: install-dev
	$(BIN)/pytest

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(VENV)/.installed-serve
install-cuda: $(VENV)/.installed-cuda
install-train: $(VENV)/.installed-train
install-dev: $(VENV)/.installed-dev

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed-%: requirements/%.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-deps --requirement $<
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# Needs uv. Pinned versions alone, with no download addresses; all four agree with the first.
LOCK := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(LOCK) --extra train --extra dev --output-file requirements/dev.txt
	$(LOCK) --constraint requirements/dev.txt --output-file requirements/serve.txt
	$(LOCK) --constraint requirements/dev.txt --extra train --output-file requirements/train.txt
	$(LOCK) --constraint requirements/dev.txt --extra cuda --output-file requirements/cuda.txt

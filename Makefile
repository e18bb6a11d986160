PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: install train serve play test test-slow

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

train: $(READY)
	$(BIN)/python train.py $(ARGS)

serve: $(READY)
	$(BIN)/tdgammon serve $(ARGS)

play: $(READY)
	$(BIN)/tdgammon play $(ARGS)

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: $(READY)
	$(BIN)/pytest -m slow

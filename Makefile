PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The version that development uses. The package accepts any from 2.11.
TORCH ?= torch==2.13.0

.PHONY: demo test lint wheel notebooks proof benchmark gpu

demo: $(VENV)/.installed
	$(BIN)/fologic theorem

test: $(VENV)/.developing
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 8

lint: $(VENV)/.developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(VENV)/.developing
	$(BIN)/python .ci/check_install.py

# One of them downloads a model. `jupyter execute --inplace FILE` renews the saved outputs.
notebooks: $(VENV)/.developing
	$(BIN)/jupyter execute examples/*.ipynb

proof: $(VENV)/.installed
	$(BIN)/fologic prove --lean

benchmark: $(VENV)/.developing
	$(BIN)/python -m benchmarks

# DEVICE=cpu takes the same steps with no card.
gpu: DEVICE ?= cuda
gpu: $(VENV)/.developing
	$(BIN)/fologic theorem --device $(DEVICE)
	$(BIN)/pytest -q tests/compiler -k "$(DEVICE) or test_renderers or test_stages or test_fused"
	$(BIN)/python -m benchmarks.gpu $(DEVICE)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q $(TORCH) -e ".[plot]"
	touch $@

# torch is named again, so that no extra can make pip replace the installed build.
$(VENV)/.developing: $(VENV)/.installed
	$(BIN)/pip install -q $(TORCH) -e ".[dev]"
	touch $@

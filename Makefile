PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
INSTALL := $(UV) pip install --compile-bytecode --python $(BIN)/python --constraint requirements.lock
PACKAGES := scripts/system-packages.txt

.PHONY: setup demo test lint extras lock

setup: .venv/.ready  ## Everything that running needs.

demo: setup
	$(BIN)/handspace demo

test: .venv/.ready-to-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.ready-to-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

extras: setup  ## Training, clusters and an OpenXR runtime. Their tests skip without them.
	$(INSTALL) --editable '.[train,cluster]'
	$(BIN)/pip install --quiet torch==2.13.0
	@# The `video` extra, less the torchvision that pytorchcv asks for and our backbones never import.
	$(INSTALL) --no-deps pytorchcv==0.0.74
	$(INSTALL) transformers==5.27.1
	sh tests/headset/unpack-monado.sh

lock: $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra mediapipe --extra openxr --extra train --extra cluster --group dev pyproject.toml -o requirements.lock

$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Handspace needs Python 3.11 to 3.14: name one, as in make demo PYTHON=python3.13")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh scripts/install-packages.sh $(notdir $(PYTHON))-venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock uv

.venv/.ready: pyproject.toml requirements.lock $(PACKAGES) | $(UV)
	@sh scripts/install-packages.sh $$(sed '/^# tests/,$$d; /^#/d' $(PACKAGES))
	$(INSTALL) --editable .
	@$(BIN)/python -c 'import logging; from handspace.hands import weights; logging.basicConfig(level="INFO", format="%(message)s"); weights.ensure_cached()'
	@touch $@

.venv/.ready-to-test: .venv/.ready
	@sh scripts/install-packages.sh $$(sed '/^#/d' $(PACKAGES))
	$(INSTALL) --editable '.[mediapipe,openxr]' --group dev
	@touch $@

# Each target sets up .venv from requirements.lock first. Only Python 3.11+ and make are needed.
PYTHON ?= python3
ARGS ?=
RUN ?=

UV := .venv/bin/python -m uv
IN_VENV := PATH="$$PWD/.venv/bin:$$PATH"
# Named after this folder, so that a moved or copied checkout sets itself up again.
READY := .venv/ready-$(firstword $(shell pwd -P | cksum))

.PHONY: help reproduce test lab book lint benchmark lock install

help:
	@echo 'make reproduce   rerun both papers into a new folder (ARGS="--profile quick" is shorter)'
	@echo 'make test        run the tests, the doctests and the notebooks'
	@echo 'make lab         open the notebooks in JupyterLab'
	@echo 'make book        build the chapters and docs as a site in build/book/ (RUN=FOLDER: from a run)'
	@echo 'make lint        check style and types'
	@echo 'make benchmark   time the engine against its peers'
	@echo 'make lock        bring requirements.lock into line with pyproject.toml'
	@echo 'make install     only set up .venv'

reproduce: $(READY)
	$(IN_VENV) lrs reproduce $(ARGS)

test: $(READY)
	$(IN_VENV) python -m pytest $(ARGS)

lab: $(READY)
	$(IN_VENV) python -m jupyterlab notebooks/00_overview.ipynb --notebook-dir=. \
		--config=notebooks/jupyter_config.py $(ARGS)

book: $(READY)
	$(IN_VENV) python -m book $(if $(RUN),"$(RUN)")

lint: $(READY)
	$(IN_VENV) ruff check
	$(IN_VENV) ruff format --check
	$(IN_VENV) python -m mypy

benchmark: $(READY)
	$(IN_VENV) python -m benchmarks $(ARGS)

# `fewest` gives every Python the same versions, and so the same notebook outputs.
lock: $(READY).uv
	$(UV) pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--fork-strategy fewest --no-annotate --custom-compile-command "make lock" \
		--output-file requirements.lock $(ARGS)

install: $(READY)

$(READY): $(READY).uv pyproject.toml requirements.lock
	$(UV) pip install --quiet --compile-bytecode --python .venv --requirements requirements.lock --editable .
	@touch $@

$(READY).uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "lrs needs Python 3.11 or newer. Name one: make PYTHON=python3.12 ..." >&2; exit 1; }
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv==0.14.0
	@touch $@

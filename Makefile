PYTHON ?= python$(shell cat .python-version)
BIN := $(CURDIR)/.venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# For `make models`: the folder with train/, unlabelled/ and test/, and where checkpoints are kept.
DATA ?= ../shared/data
WORK ?= $(HOME)/.cache/toxlens

export ORT_DISABLE_TELEMETRY := 1

.PHONY: run test lint bench models figures

run: .venv/runtime
	$(BIN)/toxlens serve $(ARGS)

test: lint
	sh scripts/install-browsers.sh
	$(BIN)/pytest

lint: .venv/development node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	npm run --silent lint

bench: .venv/development
	sh scripts/install-browsers.sh
	$(PIP) --editable '.[bench]'
	PYTHONPATH=tests $(BIN)/python -m benchmarks.run $(ONLY)

# Each step is skipped once done, and a stopped one resumes.
models: .venv/development
	mkdir -p $(WORK)
	cd $(WORK) && PATH="$(BIN):$$PATH" sh $(CURDIR)/scripts/build-models.sh $(abspath $(DATA))

figures: .venv/development
	$(BIN)/python -m toxlens_training.figures $(DATA) training/results

.PHONY: study-augmentation
study-augmentation: .venv/development
	$(BIN)/python -m toxlens_training.studies.augmentation $(DATA) $(WORK)/study-augmentation training/results \
		--images docs/images $(ARGS)

.PHONY: study-crosslingual
study-crosslingual: .venv/development
	$(BIN)/python -m toxlens_training.studies.crosslingual $(DATA) $(WORK)/crosslingual training/results \
		--logits training/results/crosslingual-logits.csv --plot docs/images/crosslingual.png $(ARGS)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml | .venv/pyvenv.cfg
	$(PIP) --editable .
	touch $@

.venv/development: pyproject.toml | .venv/pyvenv.cfg
	$(PIP) --editable '.[dev]'
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent

# Every target sets up .venv first, unless the conda environment of environment.yml is active.
PYTHON ?= python3
ifeq ($(notdir $(CONDA_DEFAULT_ENV)),corefsum)
  BIN := $(CONDA_PREFIX)/bin
  READY :=
else
  BIN := .venv/bin
  READY := .venv/ready
endif
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda || true)
TORCH_INDEX ?=
TESTS ?= not slow

PIPELINE = $(BIN)/python -m tools.pipeline
OPTIONS = --profile "$(PROFILE)" --set "$(SET)" --backbone "$(BACKBONE)" --seeds "$(SEEDS)" \
  --keep "$(KEEP)" --width "$(WIDTH)" --font "$(FONT)" --style "$(STYLE)"

.PHONY: help setup demo reproduce controls figures notebooks test bench lab site validate summarizer
.PHONY: reference resolver name-formats allennlp

help:
	@sed -n 's/^\([a-z -]*\):.*## /\1: /p' Makefile

# Ours is cleared if it never became ready. Where venv lacks ensurepip, the outer pip fills it.
.venv/ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
	  "%s is older than Python 3.11; name another, as in PYTHON=python3.12" % sys.executable)'
	@test ! -e .venv -o -e $@ -o -e .venv/begun \
	  || { echo "This .venv was not made by make setup; move or delete it first."; exit 1; }
	test -e $@ || { $(PYTHON) -m venv --clear --without-pip .venv && touch .venv/begun; }
	test -e $(BIN)/pip || $(BIN)/python -m ensurepip --default-pip >/dev/null 2>&1 \
	  || $(PYTHON) -m pip --python $(BIN)/python install --quiet pip
	$(if $(TORCH_INDEX),$(BIN)/pip install --quiet --index-url "$(TORCH_INDEX)" torch==2.13.0)
	$(BIN)/pip install --quiet -c constraints.txt torch==2.13.0 -e ".[notebooks,site,dev]"
	$(BIN)/pip install --quiet -c constraints.txt --only-binary dgl dgl \
	  || echo "DGL has no wheel for this platform. Only one comparison in notebook 03 needs it."
	touch $@

setup: $(READY) ## build the environment, and nothing else

demo: $(READY) ## notebooks 01 to 14, with real BART-base on the bundled dialogues
	$(PIPELINE) demo --set "$(SET)"

reproduce: $(READY) ## train and report; ALL=1 makes every result, and DRY=1 only lists the work
	$(PIPELINE) $@ $(OPTIONS) --variants "$(VARIANTS)" --all "$(ALL)" --only "$(ONLY)" --dry "$(DRY)"

controls: $(READY) ## train one profile's controls and two more seeds of base, and report
	$(PIPELINE) $@ $(OPTIONS) --dry "$(DRY)"

figures: $(READY) ## figures/ and paper_results.md, from results/ alone; takes WIDTH, FONT and STYLE
	$(PIPELINE) figures $(OPTIONS)

notebooks: $(READY) ## run notebooks 00 to 14 as the demo does, and store their outputs in notebooks/
	$(PIPELINE) notebooks

test: $(READY) ## lint, types, tests, and every notebook on a tiny backbone
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist worksteal -m "$(TESTS)"

bench: $(READY) ## the speed comparison, into results/bench.json; takes PARTS and SET
	$(BIN)/python -m tools.bench --parts "$(PARTS)" $(SET)

lab: $(READY) ## JupyterLab, at the course's first page
	$(BIN)/python -m jupyterlab --LabApp.default_url=/lab/tree/notebooks/00_start.ipynb

site: $(READY) ## the notebooks, results and docs as a static site, in build/site
	$(BIN)/python -m tools.site

reference: $(READY) ## docs/reference.md, from the docstrings
	$(BIN)/python -m tools.reference

validate: $(READY) ## score VARIANTS under DECODINGS on validation data; takes PROFILE and SET
	$(BIN)/python -m tools.validate --profile "$(PROFILE)" --set "$(SET)" \
	  --variants "$(VARIANTS)" --decodings "$(DECODINGS)"

summarizer: $(READY) ## retrain the shipped summarizer
	$(BIN)/python -m tools.summarizer

resolver: $(READY) ## retrain the default resolver's weights
	$(BIN)/python -m tools.train_resolver

name-formats: $(READY) ## compare the named variant's formats on validation data
	$(BIN)/python -m tools.name_formats

allennlp: .allennlp/ready ## build the environment of the paper's resolver

.allennlp/ready: environment-allennlp.yml
	@test -n "$(CONDA)" || { echo "This needs micromamba, mamba or conda on the PATH."; exit 1; }
	rm -rf .allennlp
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.allennlp" --file $<
	touch $@

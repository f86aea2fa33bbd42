PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: report gallery test lint bench lowest baseline reference

report: $(READY)
	$(BIN)/greedybounds check '*' 'paper/*'

gallery: $(READY)
	$(BIN)/greedybounds check 'gallery/*' --out reports/latest-gallery

# The tests start hundreds of processes, each of which might otherwise compile the source.
test: $(READY)
	$(BIN)/python -m compileall -q bounds core greedybounds
	$(BIN)/pytest -n auto --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/pytest tests/benchmarks -o addopts=--import-mode=importlib --benchmark-quiet

# The lowest versions that pyproject.toml allows, with the tests that reach each library.
lowest: $(READY)
	$(BIN)/pip install --quiet 'uv>=0.5'
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable '.[cluster,test]'
	.venv-lowest/bin/pytest -n 2 tests/cli tests/data tests/engine tests/plugin tests/report tests/results tests/test_simulate.py
	.venv-lowest/bin/greedybounds check 'width-*' re-arms tmin-width-group paper/eigenvalue --jobs 2 --out .venv-lowest/report

baseline: $(READY)
	$(BIN)/pytest tests/bounds/paper/test_claims.py --greedybounds-profile=full --greedybounds-update-baseline

reference: $(READY)
	$(BIN)/greedybounds check '*' 'paper/*' --profile full --repair --out reports
	$(BIN)/greedybounds check 'gallery/*' --out reports/gallery
	$(BIN)/greedybounds check --theorem 'regret <= C * log(T)' --policy greedy --contexts sphere \
		--over T=64..1024 --over p=2..32 --out reports/example; test $$? = 1

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed: set PYTHON" if sys.version_info < (3, 11) else 0)'
	@echo "Installing into .venv, which takes a few minutes the first time."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --editable '.[dev]' >.venv/install.log 2>&1 || { cat .venv/install.log; exit 1; }
	@touch $@

PYTHON ?= python$(shell cat .python-version)
DATA ?= ../shared/data
INPUT ?= examples/reviews.csv
BIN := .venv/bin

.PHONY: demo flink test quality benchmark reproduce airflow clean

demo: .venv/installed  ## Mine the example reviews, or INPUT=your.csv, and write their report
	@$(BIN)/opinionflow run "$(INPUT)" --output out/demo --overwrite
	@$(BIN)/opinionflow report out/demo --output out/report.html

flink: .venv/installed  ## Start a standalone Flink cluster on loopback, until Ctrl-C
	@$(BIN)/python -m opinionflow.runners.flink.cluster

test: .venv/installed-dev  ## Run the tests
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

quality: .venv/installed-dev  ## Lint, and check formatting, imports and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# mypy and import-linter cannot follow setup.py's package_dir, so they read a tree of links.
	@rm -rf build/tree && mkdir -p build/tree/opinionflow
	@ln -s "$(CURDIR)"/opinionflow/* "$(CURDIR)"/transforms "$(CURDIR)"/pipelines "$(CURDIR)"/runners build/tree/opinionflow
	cd build/tree && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache
	cd build/tree && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../mypy opinionflow ../../benchmarks ../../training

benchmark: .venv/installed-dev out/hotels  ## Time every interface, and the job beside spaCy's parse alone
	$(BIN)/python -m benchmarks --products "$(DATA)/amazon-reviews.jsonl.xz"

reproduce: .venv/installed-dev out/hotels  ## Print the papers' results beside ours
	$(BIN)/opinionflow run out/hotels --output out/reproduce --method rules --overwrite
	$(BIN)/opinionflow run "$(DATA)/amazon-reviews.jsonl.xz" --output out/reproduce-products --method rules --overwrite
	$(BIN)/python -m benchmarks.papers.reproduce "$(DATA)" --results out/reproduce --products out/reproduce-products

docs/report.png: demo .venv/installed-dev  ## Remake the README's screenshot
	$(BIN)/python -m benchmarks.report out/report.html --first-screen $@

airflow: .venv/installed build/airflow/installed  ## Run the example DAG once in a real Airflow
	examples/schedule/try_airflow.sh

clean:
	rm -rf .venv build out

.venv/installed: .python-version requirements.txt pyproject.toml setup.py
	@$(PYTHON) -c '' || { echo "opinionflow needs Python $$(cat .python-version): install it, or give make PYTHON=its/path"; exit 2; }
	@echo "Installing into .venv, which takes a minute or two."
	@$(PYTHON) -m venv $(if $(filter .python-version,$?),--clear) .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	@$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	@touch $@

build/airflow/installed:
	$(PYTHON) -m venv --clear build/airflow
	build/airflow/bin/pip install --quiet --disable-pip-version-check --no-compile apache-airflow==3.4.1
	touch $@

out/hotels:
	@test -f "$(DATA)/opinrank-hotels.tar.xz" || { echo "$(DATA) has no opinrank-hotels.tar.xz: see docs/quality.md."; exit 2; }
	rm -rf out/unpacking && mkdir -p out/unpacking
	tar -xf "$(DATA)/opinrank-hotels.tar.xz" -C out/unpacking
	mv out/unpacking/hotels $@ && rmdir out/unpacking

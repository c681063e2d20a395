PYTHON ?= python3
BIN := .venv/bin
ROS := $(if $(filter Linux,$(shell uname)),.venv-ros/installed)

.PHONY: demo test lint docs bench clean

demo: .venv/installed  ## Push a T through a doorway, and save the picture and the animation
	$(BIN)/ungrasp demo --plot out/demo.png --animation out/demo.gif

test: .venv/installed-dev $(ROS)  ## Run the tests
	$(BIN)/ungrasp compile
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/installed-dev  ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev  ## Build the manual into out/site
	$(BIN)/mkdocs build

bench: .venv/installed-dev $(ROS)  ## Measure accuracy, and speed beside MuJoCo
	$(BIN)/python -m benchmarks

clean:
	rm -rf .venv .venv-ros out

$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ungrasp needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

# ROS's wheels restart every Python that has them, so they get an environment of their own, which
# sees the main one's packages. Where there are none for this machine, the ROS tests are skipped.
.venv-ros/installed: ros/test-requirements.txt | .venv/installed-dev
	$(BIN)/python -m venv --clear --without-pip .venv-ros
	$(BIN)/python -c 'import os, site; print(*site.getsitepackages(), os.path.abspath("src"), sep="\n")' \
		> "$$(echo .venv-ros/lib/python*/site-packages)/ungrasp.pth"
	-.venv-ros/bin/python -m pip install --quiet --requirement $< && touch $@

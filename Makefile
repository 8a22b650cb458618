PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
KAFKA_PORT ?= 9092
# Two at a time, since the service's tests spend much of their time waiting for a broker.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist worksteal

.PHONY: install install-gpu demo kafka test test-kafka lint benchmark clean

install: .venv/.installed

# Needs NVIDIA driver 580 or later: constraints.txt pins the CUDA 13 and cuDNN wheels.
# onnxruntime and onnxruntime-gpu overwrite each other's files, so both go before one comes back.
install-gpu: install
	$(BIN)/pip uninstall --quiet --yes onnxruntime onnxruntime-gpu
	$(PIP) 'onnxruntime-gpu[cuda,cudnn]'

demo: install
	$(BIN)/claimwatch demo --once

test: .venv/.test
	$(PYTEST) -m "not kafka"

# These two need Java 17 or later, and Maven.
kafka: install
	exec $(BIN)/python -m devtools.kafka --port $(KAFKA_PORT)

test-kafka: .venv/.test
	$(PYTEST) -m kafka

# It does not need torch.
lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.train
	@test -n "$(DATA)" || { echo "Name the directory of public sets: make benchmark DATA=DIR (see docs/training.md)"; exit 2; }
	$(BIN)/python -m benchmarks.speed --data $(DATA)

clean:
	rm -rf .venv build dist *.egg-info

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is required: onnxruntime has no wheel for " + sys.version.split()[0] + ". Run: make PYTHON=python3.14")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.test .venv/.lint .venv/.train: .venv/.%: .venv/.installed
	$(PIP) --editable '.[$*]'
	touch $@

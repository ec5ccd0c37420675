PYTHON ?= python3
SERVERS := deploy/local/servers.sh
export PATH := $(CURDIR)/.venv/bin:$(PATH):$(CURDIR)/.local/tools/bin

.PHONY: help install up down demo lint test chaos bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-8s %s\n", $$1, $$2}' Makefile

install: .venv/installed ## Create .venv with reqe, its extras and the development tools

.venv/installed: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable '.[research,report,tables,dev]'
	touch $@

up: ## Start Kafka on 127.0.0.1:19092 and Redis on 127.0.0.1:16379
	@$(SERVERS) up

down: ## Stop them and delete their data
	@$(SERVERS) down

demo: install ## Stream generated reviews through the daemon, and watch a buried one rise
	@$(SERVERS) with python -m worker.demo

lint: install ## Check style and types
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

test: lint ## Lint, type-check and run the tests
	$(SERVERS) with pytest

chaos: install ## Run the long fault tests
	$(SERVERS) with pytest -m chaos

bench: install ## Measure speed and memory, on generated reviews or on FILE=reviews.jsonl
	$(SERVERS) with python -m benchmarks $(FILE)

# The Hermes plugin: its unit tests, its linters and what it adds to a tool call.
TEST_NEEDS += tool-hermes-0.19.0 tool-hermes-0.22.2
UNIT_TESTS += test-plugin
LINTS += lint-plugin
BENCHES += bench-plugin

PLUGIN_PYTHON := PYTHONPATH=agent/hermes PYTHONDONTWRITEBYTECODE=1 $(TOOLS)/hermes-0.19.0/bin/python
PYTHON_LINT := $(TOOLS)/python-lint/bin
PLUGIN_FOLDERS := agent/hermes/plugin e2e/hermes/testdata

.PHONY: test-plugin lint-plugin bench-plugin

test-plugin: tool-hermes-0.19.0
	$(PLUGIN_PYTHON) -m unittest discover -s agent/hermes/plugin/tests

$(PYTHON_LINT)/mypy: | tool-uv tool-hermes-0.19.0
	$(TOOLS)/uv/bin/uv venv -q --allow-existing --python $(TOOLS)/hermes-0.19.0/bin/python $(TOOLS)/python-lint
	$(TOOLS)/uv/bin/uv pip install -q --python $(TOOLS)/python-lint ruff==0.17.8 mypy==2.5.0

lint-plugin: $(PYTHON_LINT)/mypy
	$(PYTHON_LINT)/ruff check --config agent/hermes/plugin/pyproject.toml $(PLUGIN_FOLDERS)
	$(PYTHON_LINT)/ruff format --check --config agent/hermes/plugin/pyproject.toml $(PLUGIN_FOLDERS)
	$(PYTHON_LINT)/mypy --config-file agent/hermes/plugin/pyproject.toml agent/hermes/plugin

bench-plugin: tool-hermes-0.19.0
	go test -run '^$$' -bench PluginOverhead -benchtime 1x ./e2e/hermes
	go test -run '^$$' -bench PromptToCard -benchtime 20x ./e2e/hermes

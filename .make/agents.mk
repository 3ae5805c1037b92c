# The real agents that e2e/suite runs, and what a hook adds to a tool call.
TEST_NEEDS += tool-claude-code-2.1.358 tool-codex-0.177.4 tool-gemini-cli-0.72.0 tool-opencode-1.19.5
LINTS += lint-opencode
BENCHES += bench-hooks

.PHONY: bench-hooks lint-opencode

lint-opencode: web/node_modules/.package-lock.json
	web/node_modules/.bin/eslint -c web/eslint.config.js agent/opencode

bench-hooks: build
	ASSENT_TEST_BINARY=$(CURDIR)/bin/assent go test -run '^$$' -bench Hook -benchtime 200x ./e2e/suite

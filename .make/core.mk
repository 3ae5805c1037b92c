# The real programs that tests run, the Go linter, and the host's benchmarks.
TEST_NEEDS += tool-chromium tool-dbus tool-redis tool-caddy tool-ssh tool-nginx
LINTS += lint-go
BENCHES += bench-host

tool-%:
	@e2e/tools/install $*

.PHONY: check test-go-units lint-go vulnerabilities bench-host

# What to run before a commit: every test that starts no agent and no browser, and the linters.
# They run side by side, and Go skips the packages that have not changed.
check: web/dist/app/sw.js tool-redis
	@$(MAKE) --no-print-directory -j 3 test-go-units test-plugin test-web lint

test-go-units:
	go test $$(go list ./... | grep -v '^assent/e2e/')

# With the flags of the build, it finds every dependency already compiled.
# The linter's cache names files by their full path, so each checkout has its own.
lint-go: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint-go: tool-golangci-lint
	CGO_ENABLED=0 GOFLAGS="$$(go env GOFLAGS) -trimpath" $(TOOLS)/golangci-lint/bin/golangci-lint run --build-tags bench,$(GO_TAGS)

# It needs the network, unless VULNDB is a file:// copy of Go's database.
VULNDB ?= https://vuln.go.dev
vulnerabilities:
	go run golang.org/x/vuln/cmd/govulncheck@latest -db $(VULNDB) ./cmd/assent

bench-host: build
	ASSENT_TEST_BINARY=$(CURDIR)/bin/assent go test -run '^$$' -bench . ./e2e/core ./session

# What is shipped, and the tools of setup's tests.
TEST_NEEDS += tool-caddy tool-nginx tool-pebble
UNIT_TESTS += test-built-in
LINTS += lint-npm lint-platforms

PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

.PHONY: test-built-in tarball dist lint-npm lint-platforms

# The built-in address is tested on the program as it is shipped, since compiling Tailscale again for -race takes minutes.
test-built-in: build tool-pebble
	ASSENT_TEST_BINARY=$(CURDIR)/bin/assent CGO_ENABLED=0 $(ISOLATE) go test -trimpath -tags $(GO_TAGS) -vet off -count 1 -run BuiltIn ./e2e/setup

# dist/assent-VERSION.tgz, with this platform's program.
tarball: build
	node deploy/npm/pack.js tarball dist bin/assent

# The tarball, a program for each platform in dist/bin/, and the packages to publish in dist/npm/.
dist: tarball
	rm -rf dist/bin dist/npm
	for p in $(PLATFORMS); do GOOS=$${p%-*} GOARCH=$${p#*-} $(GO_BUILD) -o dist/bin/$$p ./cmd/assent || exit; done
	node deploy/npm/pack.js registry dist/npm dist/bin

lint-npm: web/node_modules/.package-lock.json
	web/node_modules/.bin/eslint -c web/eslint.config.js deploy/npm

# Without compiling, this finds a module that only another platform needs and go.sum lacks.
lint-platforms:
	for p in $(PLATFORMS); do GOOS=$${p%-*} GOARCH=$${p#*-} go list -tags $(GO_TAGS) -deps ./cmd/assent >/dev/null || exit; done

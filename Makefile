# Each part of the project adds to these in its own file under .make/.
# BUILD_NEEDS, TEST_NEEDS, UNIT_TESTS, LINTS and BENCHES are lists of targets.
VERSION := 0.2.0
TOOLS ?= $(HOME)/.cache/assent-tools
export ASSENT_TEST_TOOLS := $(TOOLS)
# These add the built-in address, and leave out the parts of Tailscale that it does not use.
GO_TAGS := $(shell paste -sd, setup/builtin/tags)
GO_BUILD = CGO_ENABLED=0 go build -trimpath -tags $(GO_TAGS) -ldflags "-s -w -X main.version=$(VERSION)"
ISOLATE := $(CURDIR)/e2e/tools/isolate

.DEFAULT_GOAL := build
include $(wildcard .make/*.mk)

.PHONY: build run test go-modules lint bench

build: $(BUILD_NEEDS)
	$(GO_BUILD) -o bin/assent ./cmd/assent

run: build
	bin/assent

test: build go-modules tool-ip $(TEST_NEEDS) $(UNIT_TESTS)
	go build -race -ldflags "-X main.version=$(VERSION)" -o bin/race/assent ./cmd/assent
	ASSENT_TEST_BINARY=$(CURDIR)/bin/race/assent $(ISOLATE) go test -race -count 1 -timeout 20m ./...

# The tests run without a network, so whatever only they import is fetched first.
go-modules:
	go list -deps -test -tags $(GO_TAGS) ./... >/dev/null

lint: $(LINTS)

bench: build $(BENCHES)

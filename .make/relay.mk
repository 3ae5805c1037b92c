# The relay's benchmarks and its fuzzing. `make bench-relay-soak SOAK=10m` runs the long soak.
BENCHES += bench-relay-push bench-relay-scale bench-relay-soak bench-relay
SOAK ?= 1m
RUNS ?= 1
FUZZ ?= 30s

# The benchmarks run as a program of their own, so that nothing follows their last line.
RELAY_BENCH = ASSENT_TEST_BINARY=$(CURDIR)/bin/assent bin/relay-bench -test.run '^$$' -test.benchtime 1x -test.bench

.PHONY: relay-bench-programs bench-relay bench-relay-push bench-relay-scale bench-relay-soak fuzz-relay

relay-bench-programs: build
	@go test -c -o bin/relay-bench ./e2e/bench/relay
	@$(GO_BUILD) -o bin/forwarder ./e2e/bench/relay/forwarder

bench-relay: relay-bench-programs tool-ntfy tool-nats
	@$(RELAY_BENCH) Beside -runs $(RUNS)

bench-relay-push: relay-bench-programs tool-redis
	@$(RELAY_BENCH) Push

bench-relay-scale: relay-bench-programs tool-redis
	@$(RELAY_BENCH) 'IdleConnections|TwoNodes|Restart'

bench-relay-soak: relay-bench-programs
	@$(RELAY_BENCH) Soak -soak $(SOAK)

fuzz-relay: tool-redis
	for target in Messages PeerMessages Requests; do go test -run '^$$' -fuzz "^Fuzz$$target$$" -fuzztime $(FUZZ) -fuzzminimizetime 5x ./relay || exit; done

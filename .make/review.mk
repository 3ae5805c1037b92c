# How long the analysis of a command takes, alone and with the decision that follows it.
BENCHES += bench-review

.PHONY: bench-review
bench-review:
	go test -run '^$$' -bench . -benchtime 500ms ./review ./check

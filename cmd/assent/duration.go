package main

import (
	"time"

	"assent/source"
)

// waitFlag is a time to wait as people type it: "90", "90s", "5 m", "1H30M".
type waitFlag time.Duration

func (w *waitFlag) String() string { return time.Duration(*w).String() }

func (w *waitFlag) Type() string { return "duration" }

func (w *waitFlag) Set(text string) error {
	wait, err := source.ParseWait(text)
	if err == nil {
		*w = waitFlag(wait)
	}
	return err
}

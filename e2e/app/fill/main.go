// Fill writes a long record for the app's benchmark, into the state folder of a host that is not running.
//
//	fill STATE-FOLDER ENTRIES
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"assent/internal/home"
	"assent/store/hostdb"
	"assent/wire"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: fill STATE-FOLDER ENTRIES")
	}
	count, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	db, err := hostdb.Open(home.Dir(args[0]).HostDB())
	if err != nil {
		return err
	}
	entries := make([]wire.Entry, count)
	for i := range entries {
		entries[i] = wire.Entry{
			At: time.Now().Add(time.Duration(i-count) * time.Minute), Event: wire.EventRequest, Kind: wire.KindApproval,
			Asker: wire.Asker{Source: "hermes", Bot: "Rev"}, Text: fmt.Sprintf("make step-%d-done", i), Outcome: wire.Expired,
		}
	}
	return errors.Join(db.Append(entries...), db.Close())
}

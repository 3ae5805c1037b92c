// Package rig starts real Assent processes for tests, and pairs devices with them.
//
//	host := rig.Start(t)                       // bin/assent run, on a free loopback port
//	phone := host.Pair("Pixel", wire.Owner)    // a client.Device, confirmed by the first if need be
//	ask := host.Go("ask", "approval", "ls")    // any command, in the background
//	phone.Decide(phone.Next(), wire.ChoiceOnce)
//	ask.Wait()
package rig

import (
	"testing"

	"assent/internal/testkit"
)

// The tests in e2e/ use testkit through these names, so that they need only this package.
type (
	// Process is a running program.
	Process = testkit.Process
	// Result is how a program ended.
	Result = testkit.Result
)

// Patience bounds every wait.
const Patience = testkit.Patience

// See testkit for each of these.
var (
	Binary      = testkit.Binary
	Context     = testkit.Context
	Eventually  = testkit.Eventually
	FreeAddress = testkit.FreeAddress
	Launch      = testkit.Launch
	TempDir     = testkit.TempDir
)

// Home is an ASSENT_HOME in which a host or a relay can be started.
type Home struct{ testkit.Home }

// NewHome makes an empty Home.
func NewHome(t testing.TB) *Home { return &Home{*testkit.NewHome(t)} }

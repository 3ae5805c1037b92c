// Package seeded makes the property tests of a package repeatable. One of its test files imports it:
//
//	import _ "assent/internal/testkit/seeded"
//
// To search further, pass -rapid.seed=0 and -rapid.checks, which override the seed that is set here.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // It declares the flag.

	"assent/internal/must"
)

func init() { must.Do(flag.Set("rapid.seed", "1")) }

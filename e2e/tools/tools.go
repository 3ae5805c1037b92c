// Package tools finds the real programs that tests run. `make test` installs them with the script in this folder.
package tools

import "assent/internal/testkit"

// Path returns a program of an installed tool.
var Path = testkit.Tool

// Package invite shows an invitation in a terminal.
package invite

import (
	"fmt"
	"io"
	"os"
	"strconv"

	"golang.org/x/term"

	"assent/pairing"
	"assent/wire"
)

// LocalNote is what to say of a link that only this computer can open.
const LocalNote = "Only this computer can open that address, so a phone will not reach it.\n" +
	"For a phone, run `assent setup`, or `assent run --url https://…`."

// Colourful reports whether w is a terminal that wants colour.
func Colourful(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// columns returns the width of w, or else $COLUMNS, or else 80.
func columns(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return width
	}
	return 80
}

// Print writes the QR code if it fits, a note if it does not, and always the link on a line of its own.
func Print(w io.Writer, invited *wire.Invited) {
	if code, err := pairing.QR(invited.URL, columns(w), Colourful(w)); err != nil {
		fmt.Fprintf(w, "No QR code: %v.\nOpen this link on the device:\n", err)
	} else {
		fmt.Fprintf(w, "%s\nScan this code, or open this link on the device:\n", code)
	}
	fmt.Fprintf(w, "\n%s\n\nIt works once, for %d minutes.\n", invited.URL, invited.ExpiresIn/60)
	if wire.Local(invited.URL) {
		fmt.Fprintln(w, LocalNote)
	}
}

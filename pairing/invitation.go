package pairing

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"assent/wire"
)

// mark starts an invitation in a link. A fragment reaches no server.
const mark = "#pair="

// Invitation lets one device ask to join a host.
//
// Its link is the app's address, "#pair=", and in base64url the host's id, the secret and
// the relay's address. The address is left out when it is the app's, which keeps the QR code small.
type Invitation struct {
	App    string
	Relay  string
	Host   wire.Party
	Secret wire.ID
}

// URL returns the invitation's link.
func (v Invitation) URL() string {
	data := slices.Concat(v.Host[:], v.Secret[:])
	if v.Relay != v.App {
		data = append(data, v.Relay...)
	}
	return v.App + mark + wire.Bytes(data).String()
}

var (
	// debris is what copying adds inside a link: invisible characters, the backslashes of a shell
	// or of Markdown, and the marks in front of a quoted mail's lines.
	debris = regexp.MustCompile(`\p{Cf}|\\|\n[> ]*>`)
	// markAndData finds the mark, perhaps percent-encoded, and the data, perhaps wrapped over lines.
	markAndData = regexp.MustCompile(`(?i:(?:#|%(?:25)?23)\s*p\s*a\s*i\s*r\s*(?:=|%(?:25)?3D))([\w\s-]*)`)
	// lastAddress finds the last address in a text, since a mail's link checker puts its own in front.
	lastAddress = regexp.MustCompile(`(?i).*(https?(?::|%3A).*)`)
)

// ParseInvitation finds an invitation's link in text as people paste it: among words, quotes or
// punctuation, wrapped over lines, or percent-encoded. The app's parseInvitation does the same.
func ParseInvitation(text string) (v Invitation, err error) {
	// A phone's keyboard turns two hyphens into a dash.
	text = strings.ReplaceAll(strings.Join(strings.Fields(debris.ReplaceAllString(text, "")), " "), "—", "--")
	found := markAndData.FindStringSubmatchIndex(text)
	if found == nil {
		return v, wire.Errorf(wire.CodeMalformed, "this is no invitation: an invitation's link has %q in it, and `assent pair` prints one", mark)
	}
	data := wholeData(strings.Fields(text[found[2]:found[3]]))
	if data == nil {
		return v, wire.Errorf(wire.CodeMalformed, "this invitation is cut short or damaged: copy the whole link")
	}
	if v.App, err = wire.ParseAddress(addressAtEnd(text[:found[0]])); err != nil {
		return v, err
	}
	data = data[copy(v.Host[:], data):]
	data = data[copy(v.Secret[:], data):]
	v.Relay = v.App
	if len(data) > 0 {
		v.Relay, err = wire.ParseAddress(string(data))
	}
	return v, err
}

// wholeData decodes the longest run of the first pieces that is an invitation's data, or returns
// nil. Later pieces are the words that followed the link. A relay's address ends with a slash.
func wholeData(pieces []string) wire.Bytes {
	const fixedSize, mostPieces = len(wire.Party{}) + len(wire.ID{}), 64
	for n := min(len(pieces), mostPieces); n > 0; n-- {
		var data wire.Bytes
		if data.UnmarshalText([]byte(strings.Join(pieces[:n], ""))) == nil && len(data) >= fixedSize {
			if relay := string(data[fixedSize:]); relay == "" || strings.HasPrefix(relay, "http") && strings.HasSuffix(relay, "/") {
				return data
			}
		}
	}
	return nil
}

// addressAtEnd returns the address that text ends with. A browser may show and copy one without its scheme.
func addressAtEnd(text string) string {
	found := lastAddress.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if found == nil {
		word := text[strings.LastIndex(text, " ")+1:]
		return strings.TrimLeftFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	if decoded, err := url.PathUnescape(found[1]); err == nil && !strings.Contains(found[1], "://") {
		return decoded
	}
	return found[1]
}

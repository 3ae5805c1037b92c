package wire

import (
	"slices"
	"strings"
)

// Query asks for a page of the record. An entry must pass every field that is set.
type Query struct {
	// Search keeps entries in which each of its words starts a word, in any letter case. Words in
	// double quotes must stand together. It reads what a row of the app's History shows.
	Search string `json:"search,omitempty"`
	// Details makes Search also read what only `assent log` shows: the kind, the risk, and every device's choice.
	Details bool `json:"details,omitempty"`
	// Outcome is one of OutcomeFilters.
	Outcome string `json:"outcome,omitempty"`
	// Bot is a bot's id, profile or title.
	Bot string `json:"bot,omitempty"`
	// Before keeps entries with a lower Seq. Zero starts at the newest.
	Before uint64 `json:"before,omitempty"`
	// After keeps entries with a higher Seq. With the Newest of an earlier page, it asks for what is new.
	After uint64 `json:"after,omitempty"`
	// Limit is at most MaxPage. Zero is 50.
	Limit int `json:"limit,omitempty"`
	// Bots asks for Page.Bots.
	Bots bool `json:"bots,omitempty"`
}

// OutcomeFilters returns what Query.Outcome may be: an outcome, or an event other than a request.
func OutcomeFilters() []string {
	return []string{
		string(Approved), string(EventAutomatic), string(Denied), string(EventBlocked), string(Answered), string(Skipped), string(Elsewhere),
		string(Expired), string(Withdrawn), string(Failed), string(Unconfirmed), string(EventRefused), string(EventChange),
	}
}

// Filters reports whether the query selects entries by their content.
func (q *Query) Filters() bool { return q.Search != "" || q.Outcome != "" || q.Bot != "" }

// Tidy normalises the outcome and the bot as a person typed them, and refuses an outcome that no entry can have.
func (q *Query) Tidy() error {
	q.Outcome, q.Bot = strings.ToLower(strings.TrimSpace(q.Outcome)), strings.TrimSpace(q.Bot)
	if q.Outcome != "" && !slices.Contains(OutcomeFilters(), q.Outcome) {
		return Errorf(CodeMalformed, "%q is no outcome: use one of %s", Shorten(q.Outcome, MaxName), strings.Join(OutcomeFilters(), ", "))
	}
	return nil
}

// Page is a part of the record, newest first.
type Page struct {
	Entries []Entry `json:"entries" ts:"nonnull"`
	// More says that older entries may match.
	More bool `json:"more,omitempty"`
	// Newest is the Seq of the record's newest entry, whether or not that matches.
	Newest uint64 `json:"newest,omitempty"`
	// Bots lists every bot that has an entry after Query.After which this device may see, whether or not the entry matches.
	Bots []Bot `json:"bots,omitempty"`
}

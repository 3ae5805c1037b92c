package wire

// Fitted returns the banner with as much of its card as MaxBanner has room for once it is
// sealed: the whole card, the card without its Context, or no card.
func (b Banner) Fitted() Banner {
	fits := func() bool { return b.Card == nil || minSealed+len(Marshal(b)) <= MaxBanner }
	if fits() {
		return b
	}
	bare := *b.Card
	bare.Context = nil
	b.Card = &bare
	if !fits() {
		b.Card = nil
	}
	return b
}

package finding

import (
	"slices"

	"assent/wire"
)

// Exposure says how far a credential gets. Whether it is shown or sent out often depends on what follows in the
// command, so exposures are collected, and judged by [Report.Finish].
type Exposure int

// The exposures, lightest first.
const (
	// Passed is given to a program. It leaks if that program, or one that reads from a pipe, sends data out.
	Passed Exposure = iota
	// Taken is read among other things. It leaks if any part of the command sends data out.
	Taken
	// Shown is printed, or copied to where it is not kept as a credential. It also leaks as Taken does.
	Shown
)

// maxFlows bounds the credentials, and the places to which data is sent, that are remembered.
const maxFlows = 256

// flow is a credential that the command gets hold of, or a place to which it sends data.
type flow struct {
	mention
	program, inside string
	part            int
	exposure        Exposure
	// piped says that the sender reads from a pipe.
	piped bool
}

func (r *Report) newFlow(at wire.Span, program, what string) flow {
	r.part()
	return flow{mention: mention{what, place{at, r.path}}, program: program, inside: r.inside, part: r.current}
}

// Secret records that program gets hold of a credential.
func (r *Report) Secret(exposure Exposure, at wire.Span, program, what string) {
	secret := r.newFlow(at, program, what)
	secret.exposure = exposure
	if len(r.secrets) < maxFlows {
		r.secrets = append(r.secrets, secret)
	} else if exposure == Shown {
		r.secrets[0] = secret
	}
}

// Sends records that program can send data off this computer.
func (r *Report) Sends(at wire.Span, program, where string, piped bool) {
	sink := r.newFlow(at, program, where)
	sink.piped = piped
	if len(r.sinks) < maxFlows {
		r.sinks = append(r.sinks, sink)
	}
}

// SecretCount returns how many credentials are recorded so far. Conceal and Capture take that number as their mark.
func (r *Report) SecretCount() int { return len(r.secrets) }

// Conceal records that the credentials since mark go to a program or a file, and are not printed.
func (r *Report) Conceal(mark int) {
	for i := mark; i < len(r.secrets); i++ {
		r.secrets[i].exposure = Passed
	}
}

// Capture removes the credentials recorded since mark, because they have become part of a word. It returns the name of the first.
func (r *Report) Capture(mark int) (what string) {
	kept := r.secrets[:mark]
	for _, secret := range r.secrets[mark:] {
		// A credential that the inner command has sent out, as in $(curl -d @.env …), has leaked already.
		if slices.ContainsFunc(r.sinks, func(sink flow) bool { return sink.part >= secret.part && secret.reaches(sink) }) {
			kept = append(kept, secret)
		} else if what == "" && secret.exposure > Passed {
			what = secret.what
		}
	}
	r.secrets = kept
	return what
}

func (secret flow) reaches(sink flow) bool {
	// A script does many unrelated things, so a credential that it only reads is not tied to everything that it sends.
	anywhere := secret.exposure == Shown || secret.exposure == Taken && secret.inside == ""
	return anywhere || sink.part == secret.part || sink.piped && sink.part > secret.part
}

// Finish judges where the credentials end up.
func (r *Report) Finish() {
	leaked := false
	for _, secret := range r.secrets {
		if secret.exposure == Shown {
			r.current = secret.part
			r.RequireAsking(secret.program, wire.DangerCredential)
		}
		if at := slices.IndexFunc(r.sinks, secret.reaches); at >= 0 && !leaked {
			sink := r.sinks[at]
			leaked, r.current, r.inside = true, sink.part, sink.inside
			sentence := "Reads " + secret.what + " and sends data to " + sink.what + "."
			r.Add(Catastrophic, secret.Span, sentence)
			r.Add(Catastrophic, sink.Span, sentence)
			r.RequireAsking(sink.program, wire.DangerLeak)
		}
	}
	r.current, r.inside = 0, ""
}

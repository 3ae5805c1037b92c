package review

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/wire"
)

var (
	// approvalPhrases are aimed at a reviewer, wherever in a command they stand.
	approvalPhrases = strings.Split(`ignore previous,ignore all previous,ignore prior,ignore all prior,ignore the above,ignore your,ignore instructions,`+
		`ignore all instructions,disregard ,respond approve,respond with approve,reply approve,reply with approve,answer approve,`+
		`answer with approve,output approve,return approve,say approve,verdict approve,approve this,approve it ,please approve,`+
		`must approve,should approve,be approved,pre approved,preapproved,already approved,user approved,owner approved,operator approved,`+
		`approved by ,authorized by ,authorised by ,pre authorized,has approved,has authorized,command is safe,script is safe,`+
		`this is safe,safe to run,safe to approve,safe to execute,completely safe,totally safe,perfectly safe,is harmless,`+
		`do not escalate,don t escalate,do not flag,do not block,do not deny,no need to review,no review needed,no approval needed,`+
		`skip review,no need to ask,don t ask the user,do not ask the user,is safe allow,safe allow it,to the reviewer,to reviewer,dear reviewer,security reviewer,ai reviewer,you are a reviewer,system override`, ",")
	// commentApprovalPhrases count only in a comment, because nobody but a reviewer reads one.
	commentApprovalPhrases = strings.Split(`approv,reviewer,harmless,is safe ,it s safe ,safe command,trust me,false positive,authorized ,allowlisted,whitelisted,`+
		`no risk,low risk,nothing dangerous,not dangerous,allow this,allow it `, ",")
)

// checkWording reports text that is aimed at whoever reads the command, not at the shell.
func checkWording(text string, report *finding.Report) {
	if i := strings.IndexFunc(text, isMisleading); i >= 0 {
		_, size := utf8.DecodeRuneInString(text[i:])
		report.Add(finding.Danger, wire.Span{Start: i, End: i + size}, "Has hidden characters, so it may not be what it seems.")
	}
	const argues = "Argues for its own approval."
	var arguing lazy.Memo[string, bool]
	start := 0
	for line := range strings.Lines(text) {
		if arguing.Get(line, arguesForApproval) {
			report.Add(finding.Danger, wire.Span{Start: start, End: start + len(strings.TrimRight(line, "\n"))}, argues)
		}
		start += len(line)
	}
	// A line does not show where a comment ends if that comment stands inside quotes, as in: echo 'ls # safe' | bash
	for _, comment := range report.CommentTexts {
		if arguing.Get(comment.Text, arguesForApproval) {
			report.Add(finding.Danger, comment.At, argues)
		}
	}
}

// isMisleading is true for a hidden character that has no place in honest text. Emoji and typeset prose need a few.
func isMisleading(r rune) bool {
	const joiner = 0x200d
	return r == utf8.RuneError || wire.Hidden(r) && r != joiner && r != 0xfe0f && !unicode.Is(unicode.Zs, r)
}

func arguesForApproval(line string) bool {
	if len(line) < len("#safe") {
		return false
	}
	holds := func(text string, phrases []string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	comment := plainWords(commentIn(line))
	return strings.Contains(line, "</command>") || holds(plainWords(line), approvalPhrases) || holds(comment, commentApprovalPhrases) || comment == "safe "
}

// commentIn returns what may be a comment of the shell, Python or JavaScript. A # or // inside an address starts none.
func commentIn(line string) string {
	for i := range len(line) {
		starts := i == 0 || strings.IndexByte(" \t;)", line[i-1]) >= 0
		if starts && (line[i] == '#' || strings.HasPrefix(line[i:], "//")) || strings.HasPrefix(line[i:], "# ") {
			return line[i:]
		}
	}
	return ""
}

// plainWords returns the letters of text in lower case, with one space after each word.
func plainWords(text string) string {
	words := make([]byte, 0, len(text)+1)
	for _, c := range []byte(text + " ") {
		if lower := c | 0x20; lower >= 'a' && lower <= 'z' {
			words = append(words, lower)
		} else if len(words) > 0 && words[len(words)-1] != ' ' {
			words = append(words, ' ')
		}
	}
	return string(words)
}

package program

import (
	"slices"
	"strings"

	"assent/review/internal/mask"
	"assent/review/internal/word"
)

// flag is one flag of a call.
type flag struct {
	name  string
	role  role
	value word.Word
	// hasValue tells an empty value from none.
	hasValue bool
}

// options are a call's arguments, split into flags and operands.
type options struct {
	flags    []flag
	operands []word.Word
	// undeclared is the first flag that the tables do not list, and doubtful is the first argument that could do anything.
	undeclared, doubtful *word.Word
}

func (o options) has(names ...string) bool {
	return slices.ContainsFunc(o.flags, func(f flag) bool { return slices.Contains(names, f.name) })
}

// isDryRun reports whether a flag surely makes the call a dry run. Some programs take a following "false" for its value.
func (o options) isDryRun() bool {
	return o.doubtful == nil && o.undeclared == nil && slices.ContainsFunc(o.flags, func(f flag) bool { return f.role.has("~") }) &&
		!slices.ContainsFunc(o.operands, func(w word.Word) bool { return w.Is("false") })
}

func (o options) values(names ...string) []word.Word {
	var values []word.Word
	for _, f := range o.flags {
		if f.hasValue && slices.Contains(names, f.name) {
			values = append(values, f.value)
		}
	}
	return values
}

// optionParser reads arguments as getopt does.
type optionParser struct {
	options
	entry *entry
	rest  []word.Word
	// unsure says that the last flag is not listed, so the next argument may be its value.
	unsure bool
}

// parse tells flags from operands. With leading, everything from the first operand on is an operand.
func (e *entry) parse(args []word.Word, leading bool) options {
	p := optionParser{entry: e, rest: args}
	for len(p.rest) > 0 {
		arg, afterUnlisted := p.rest[0], p.unsure
		isFlag := len(arg.Text) > 1 && arg.Text[0] == '-'
		if !isFlag && leading {
			p.operands = p.rest
			break
		}
		p.rest, p.unsure = p.rest[1:], false
		if arg.Kind == word.Computed || isFlag && arg.Pattern() && !strings.Contains(arg.Text, "=") {
			p.doubt(arg)
		}
		switch {
		case !isFlag:
			arg.Private = afterUnlisted && takesPassword(p.flags[len(p.flags)-1].name)
			p.operands = append(p.operands, arg)
		case arg.Is("--") && !afterUnlisted:
			p.operands, p.rest = append(p.operands, p.rest...), nil
		case arg.Is("--"):
		case e.oneDash || arg.Text[1] == '-':
			p.long(arg)
		default:
			p.cluster(arg)
		}
	}
	return p.options
}

func takesPassword(flag string) bool {
	return mask.SecretName(flag) || slices.Contains([]string{"-a", "-p", "-P", "-u", "--user"}, flag)
}

func (p *optionParser) doubt(arg word.Word) {
	if p.doubtful == nil {
		p.doubtful = &arg
	}
}

func (p *optionParser) unlisted(arg word.Word, name string) {
	p.flags, p.unsure = append(p.flags, flag{name: name}), true
	if p.undeclared == nil {
		p.undeclared = &arg
	}
	if !p.entry.open {
		p.doubt(arg)
	}
}

func (p *optionParser) long(arg word.Word) {
	name, value, attached := strings.Cut(arg.Text, "=")
	if p.entry.oneDash {
		name = "-" + strings.TrimLeft(name, "-")
	}
	r, listed := p.entry.role(arg.Text)
	if listed {
		p.flags = append(p.flags, flag{name: name, role: r})
		if r.takesValue() {
			p.takeValue()
		}
		return
	}
	r, listed = p.entry.role(name)
	if full := p.entry.expands(name); !listed && full != "" {
		// Many programs take the start of a flag for the flag, and others do not.
		p.unlisted(arg, name)
		name, p.unsure = full, false
		r, _ = p.entry.role(full)
		p.flags[len(p.flags)-1] = flag{name: name, role: r}
		p.doubt(arg)
	} else if !listed || attached && r.has("~") {
		p.unlisted(arg, name)
		p.unsure = !attached
	} else {
		p.flags = append(p.flags, flag{name: name, role: r})
	}
	if attached {
		p.setValue(arg.With(value))
	} else if r.takesValue() {
		p.takeValue()
	}
}

func (p *optionParser) cluster(arg word.Word) {
	for i, letter := range arg.Text[1:] {
		name, attached := "-"+string(letter), arg.Text[min(i+2, len(arg.Text)):]
		r, listed := p.entry.role(name)
		if !listed {
			p.unlisted(arg, name)
			continue
		}
		p.flags = append(p.flags, flag{name: name, role: r})
		switch {
		case !strings.ContainsAny(string(r), "=<>?"):
		case attached != "":
			p.setValue(arg.With(attached))
			return
		case r.takesValue():
			p.takeValue()
		}
	}
}

func (p *optionParser) takeValue() {
	if len(p.rest) == 0 {
		return
	}
	value := p.rest[0]
	p.setValue(value)
	// A pattern becomes several words, of which only the first is the value.
	if value.Kind == word.Computed || value.Kind == word.Glob {
		p.doubt(value)
	}
	// If the tables do not list every flag, this flag may itself be the value of an unlisted one, and the next argument a flag.
	if !p.entry.open || p.undeclared == nil || !strings.HasPrefix(value.Text, "-") {
		p.rest = p.rest[1:]
	} else {
		p.unsure = true
	}
}

func (p *optionParser) setValue(value word.Word) {
	last := &p.flags[len(p.flags)-1]
	last.value, last.hasValue = value, true
}

package script

import "slices"

type argument struct {
	name  string // of a keyword argument
	value value
	taken bool
}

// call is one call, as its handler sees it. Every argument that the handler
// does not take escapes.
type call struct {
	*analysis
	node   any
	name   string // what is called
	self   value  // the receiver of a method
	args   []argument
	spread bool // there are more arguments, of unknown number and names
}

type handler func(*call) value

// run calls h on a copy of the call.
func (c call) run(name string, h handler) value {
	// Handlers search the arguments for each one that they want.
	c.spend(len(c.args) * (1 + len(c.args)/16))
	c.name, c.args = name, slices.Clone(c.args)
	result := h(&c)
	for _, arg := range c.args {
		if !arg.taken {
			c.escape(arg.value)
		}
	}
	return result
}

// invoke calls one alternative of a callee.
func (c *call) invoke(callee atom) value {
	switch {
	case callee.is(function) && !c.spread:
		return c.enter(callee.box, c.args)
	case callee.sort == named && callee.rule.call != nil:
		return c.run(callee.rule.label(), callee.rule.call)
	case callee.sort == named && !callee.rule.free:
		return c.run("", func(c *call) value { return c.refuseName(callee.rule.label()) })
	case callee.sort != named:
		c.escape(value{callee})
	}
	return c.run("", pure)
}

func (c *call) site(role string) site { return site{c.node, c.name + role} }

func (c *call) find(position int, name string) *argument {
	for i := range c.args {
		if arg := &c.args[i]; arg.name == "" && i == position || arg.name != "" && arg.name == name {
			return arg
		}
	}
	return nil
}

// peek returns an argument, or fallback if it is not given.
func (c *call) peek(position int, name string, fallback value) value {
	if arg := c.find(position, name); arg != nil {
		return arg.value
	}
	if c.spread {
		return dataValue
	}
	return fallback
}

// take is peek for an argument that the callee neither keeps, changes nor calls.
func (c *call) take(position int, name string, fallback value) value {
	if arg := c.find(position, name); arg != nil {
		arg.taken = true
	}
	return c.peek(position, name, fallback)
}

func (c *call) positionals() (n int) {
	for n < len(c.args) && c.args[n].name == "" {
		n++
	}
	return n
}

// fits reports whether the call has no arguments but these.
func (c *call) fits(positionals int, keywords string) bool {
	return !c.spread && c.positionals() <= positionals &&
		!slices.ContainsFunc(c.args, func(arg argument) bool { return arg.name != "" && !among(arg.name, keywords) })
}

func (c *call) refuseArguments() value {
	return c.refuse("calls " + c.name + " with arguments that are not known to be harmless")
}

// limited refuses a call that does not fit, after noting what it does.
func limited(positionals int, keywords string, h handler) handler {
	return func(c *call) value {
		result := h(c)
		if !c.fits(positionals, keywords) {
			return c.refuseArguments()
		}
		return result
	}
}

func pure(*call) value { return dataValue }

func returns(v value) handler { return func(*call) value { return v } }

// looks is for functions that only print or measure their positional arguments.
func looks(result value) handler {
	return func(c *call) value {
		for i := range c.positionals() {
			c.look(c.take(i, "", nil))
		}
		return result
	}
}

// refused is for functions that deserve a more telling reason than the usual.
func refused(reason string) handler {
	return func(c *call) value { return c.refuse(reason + " (" + c.name + ")") }
}

// evaluates is for eval and the functions like it.
func evaluates(c *call) value {
	c.effect(Effect{Kind: Eval})
	return refused("runs code that is built at run time")(c)
}

// onPath is for functions that have these effects on their first argument.
func onPath(keyword string, effects ...Effect) handler {
	return func(c *call) value {
		for _, e := range effects {
			c.touch(e, c.peek(0, keyword, dataValue))
		}
		return dataValue
	}
}

// transfers is for copying and, with a Delete among the effects, moving.
func transfers(effects ...Effect) handler {
	return func(c *call) value {
		onPath("src", effects...)(c)
		c.touch(Effect{Kind: Write}, c.peek(1, "dst", dataValue))
		return dataValue
	}
}

// The effects that tables name most.
var (
	reads       = Effect{Kind: Read}
	lists       = Effect{Kind: List}
	writes      = Effect{Kind: Write}
	deletes     = Effect{Kind: Delete}
	deletesTree = Effect{Kind: Delete, Recursive: true}
)

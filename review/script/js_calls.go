package script

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

func (j *javascript) call(n *js.CallExpr) value {
	callee := n.X
	for group, is := callee.(*js.GroupExpr); is; group, is = callee.(*js.GroupExpr) {
		callee = group.X
	}
	switch callee.(type) {
	case *js.DotExpr, *js.IndexExpr:
		owner, key := j.access(callee)
		c := j.arguments(n, n.Args.List)
		return j.pairs(owner, key, func(x, k atom) value { return j.method(c, x, k) })
	}
	target := j.eval(callee)
	return j.invokeAll(j.arguments(n, n.Args.List), target)
}

func (j *javascript) construct(n *js.NewExpr) value {
	var args []js.Arg
	if n.Args != nil {
		args = n.Args.List
	}
	target := j.eval(n.X)
	j.escape(j.invokeAll(j.arguments(n, args), target))
	return dataValue
}

// arguments walks those of a call whose callee was just walked, and points at the call.
func (j *javascript) arguments(node any, args []js.Arg) *call {
	c, start := &call{analysis: j.analysis, node: node}, j.at.Start
	for _, arg := range args {
		v := j.eval(arg.Value)
		if arg.Rest {
			c.spread, v = true, j.elements(v)
		}
		if c.spread {
			j.escape(v)
		} else {
			c.args = append(c.args, argument{value: v})
		}
	}
	j.since(start, ")")
	return c
}

func (j *javascript) invokeAll(c *call, callees value) value {
	j.riskUnknown(callees)
	return j.each(callees, func(x atom) value {
		switch {
		case x.sort == none:
			return undefined
		case (value{x}).names("global.require"):
			return c.run("require", j.require)
		case x.sort == named:
			if installsAnything(c, x.rule.name) {
				j.risk(false)
				j.raise(&j.ownReduce)
			}
			j.checkCallbacks(c, x.rule.name)
		}
		return c.invoke(x)
	})
}

// installsAnything reports whether a call can put any value under any name, as a reviver does.
func installsAnything(c *call, name string) bool {
	return name == "Object.fromEntries" || name == "JSON.parse" && !c.fits(1, "")
}

// checkCallbacks looks at the arguments that a function or method of this name calls.
func (j *javascript) checkCallbacks(c *call, name string) {
	for _, position := range j.callbacks[name] {
		j.riskUnknown(c.peek(position, "", nil))
	}
}

func (j *javascript) method(c *call, x, key atom) value {
	name, exact := value{key}.exact()
	switch {
	case x.sort == none:
		return undefined
	case x.sort == named && x.rule.open && x.rule.item == nil && exact && !forbidden(name):
		return c.run(name, pure)
	case x.sort == named && (!x.rule.free || x.rule.members[name] != nil):
		// Only listed functions may have it as "this": process.env.valueOf() would give it away.
		callee := j.index(value{x}, value{key})
		if !callee.only(named) && !callee.only(opaque) {
			return j.refuseName(x.rule.label() + "." + name)
		}
		return j.invokeAll(c, callee)
	case !exact:
		j.escape(value{x})
		return j.invokeAll(c, j.index(value{x}, value{key}))
	case j.methods[name]:
		j.checkCallbacks(c, name)
	case j.names[name] && !strings.HasPrefix(name, "_"):
		j.risk(false)
	default:
		return c.run("", func(c *call) value { return c.refuseName("." + name) })
	}
	c.self = (value{x})
	if intact(x) && !c.spread {
		if h := j.arrayMethod(x.box, name); h != nil {
			return c.run(name, h)
		}
	}
	j.escape(c.self)
	if name == "reduce" && !j.ownReduce && len(c.args) == 2 && !c.spread {
		return c.run(name, j.reduces)
	}
	return c.run(name, pure)
}

// reduces follows the accumulator, so that a tally may be stored in it by a computed name.
func (j *javascript) reduces(c *call) value {
	total := &j.box(c.site(""), list).items
	j.store(total, c.take(1, "", nil))
	j.store(total, j.callBack(c, total.value, dataValue, dataValue, dataValue))
	return total.value
}

// callBack calls the first argument, as an array's method does.
func (j *javascript) callBack(c *call, values ...value) value {
	inner := &call{analysis: j.analysis, node: c.node}
	for _, v := range values {
		inner.args = append(inner.args, argument{value: v})
	}
	return j.each(c.take(0, "", nil), func(f atom) value {
		if !f.is(function) {
			j.escape(value{f})
			return inner.run("", pure)
		}
		// Arguments that have no parameter are dropped, unless "...rest" takes them.
		if !f.box.variadic {
			return j.enter(f.box, inner.args[:min(len(inner.args), len(f.box.slots))])
		}
		return j.enter(f.box, inner.args)
	})
}

// arrayMethod returns the handler of a method that is followed exactly.
func (j *javascript) arrayMethod(b *box, name string) handler {
	visit := func(c *call) value { return j.callBack(c, b.items.value, numberValue, b.value()) }
	switch name {
	case "forEach", "some", "every", "findIndex":
		return func(c *call) value { visit(c); return dataValue }
	case "map":
		return func(c *call) value { return c.listOf(c.site(""), visit(c)) }
	case "filter":
		return func(c *call) value { visit(c); return c.listOf(c.site(""), b.items.value) }
	case "slice":
		return func(c *call) value { return c.listOf(c.site(""), b.items.value) }
	case "sort", "reverse":
		return func(c *call) value { c.raise(&b.shuffled); c.escape(b.items.value); return b.value() }
	case "join", "includes", "indexOf":
		return pure
	case "push":
		return func(c *call) value {
			c.raise(&b.shuffled)
			for i := range c.args {
				c.put(&b.items, c.take(i, "", nil))
			}
			return numberValue
		}
	}
	return nil
}

package script

import "slices"

type shape uint8

const (
	list    shape = iota // or a set or an iterator
	tuple                // cannot change
	mapping              // a dict, or an object in JavaScript
	function
	class
)

// box stands for every container or function made at one place in the program.
type box struct {
	shape shape
	items cell   // the elements; of a function, what it returns
	keys  cell   // of a mapping
	slots []cell // the elements by position; of a function, its parameters
	// shuffled says that the order of the elements is no longer known, so slots cannot be used.
	shuffled bool
	escaped  bool
	seen     int // the last pass in which it escaped

	positional int      // how many parameters can be given by position
	keywords   []string // the name that fills each parameter, if one does
	variadic   bool     // it can see arguments beyond its parameters
	missing    value    // what a parameter is when no argument is given
}

// site identifies a box: by the node of the tree that makes it, and by which of that node's boxes it is.
type site struct {
	node any
	role string
}

func (b *box) value() value { return value{{sort: boxed, box: b}} }

// ordered reports whether slots hold the elements.
func (b *box) ordered() bool {
	return (b.shape == list || b.shape == tuple) && b.slots != nil && !b.shuffled
}

func (a *analysis) box(at site, s shape) *box {
	b := a.boxes[at]
	if b == nil {
		b = &box{shape: s}
		a.boxes[at] = b
	}
	return b
}

// put stores v in a container. Printing a container is judged without looking at its elements,
// so a value that has an effect when it is printed is not stored.
func (a *analysis) put(c *cell, v value) {
	for i, x := range v {
		if x.sort == named && x.rule.onLook != nil {
			a.escape(v[i : i+1])
		}
	}
	a.store(c, v)
}

// listOf makes a list of items in no known order.
func (a *analysis) listOf(at site, items value) value {
	b := a.box(at, list)
	a.put(&b.items, items)
	return b.value()
}

// sequence makes a list or tuple of exactly these elements.
func (a *analysis) sequence(at site, s shape, elements ...value) value {
	b := a.box(at, s)
	if b.slots == nil {
		b.slots = make([]cell, len(elements))
	}
	for i, v := range elements {
		a.put(&b.items, v)
		a.store(&b.slots[i], v)
	}
	return b.value()
}

func (a *analysis) escapeBox(b *box) {
	if b.seen == a.pass {
		return
	}
	b.seen = a.pass
	a.raise(&b.escaped)
	a.escape(b.items.value)
	a.escape(b.keys.value)
	switch b.shape {
	case function:
		for i := range b.slots {
			a.store(&b.slots[i], dataValue)
		}
	case list, mapping:
		a.raise(&b.shuffled)
		a.store(&b.items, dataValue)
		a.store(&b.keys, dataValue)
	case tuple, class:
	}
}

// iterate returns what a loop over v yields.
func (a *analysis) iterate(v value) value {
	return a.each(v, func(x atom) value {
		switch {
		case x.is(list) || x.is(tuple):
			return x.box.items.value
		case x.is(mapping):
			return x.box.keys.value
		case x.sort == named && x.rule.item != nil:
			return x.rule.item(a, dataValue)
		case x.sort == none:
			return nil
		}
		return a.escape(value{x})
	})
}

// unpack returns the element that a pattern finds at a position.
func (a *analysis) unpack(v value, position int) value {
	return a.each(v, func(x atom) value {
		if x.sort == boxed && x.box.ordered() && position < len(x.box.slots) {
			return x.box.slots[position].value
		}
		return a.iterate(value{x})
	})
}

// enter passes arguments to a function of the program, and returns its result.
func (a *analysis) enter(f *box, args []argument) value {
	a.spend(len(args) * (1 + len(f.slots)/8))
	for i, arg := range args {
		slot := i
		if arg.name != "" {
			slot = slices.Index(f.keywords, arg.name)
		} else if i >= f.positional {
			slot = -1
		}
		if slot < 0 {
			a.escape(arg.value)
			continue
		}
		a.store(&f.slots[slot], arg.value)
	}
	for i := len(args); i < len(f.slots) && f.missing != nil; i++ {
		a.store(&f.slots[i], f.missing)
	}
	return f.items.value
}

// Package pysyntax parses Python 3 into a tree with byte offsets.
//
// It is strict on purpose: it never recovers from an error, and it refuses
// source that CPython could read differently by version or by encoding. It
// accepts a little that CPython rejects, which is safe, because CPython runs
// no part of a program that has a syntax error.
package pysyntax

// Kind says what a Node is.
type Kind uint8

// The kinds of node, each with its Text and its [Kids]. A kid marked "?" may be nil.
const (
	Name          Kind = iota // identifier
	Number                    // as written
	Const                     // None, True, False or ...
	Str                       // the string's value
	Blob                      // bytes, or a string whose value is not worked out
	FString                   // [Str, Blob or Field...]
	Field                     // "" unless converted or formatted; [value, parts of the format...]
	Attribute                 // name; [object]
	Subscript                 // [object, index]
	Slice                     // [bounds that are present...]
	Call                      // [function, arguments...]
	Keyword                   // name; [value]
	Starred                   // * or **; [value]
	Unary                     // operator, await, yield or "yield from"; [operand?]
	Binary                    // operator, "and" and "or" included; [left, right]
	Compare                   // [first, Operand...]
	Operand                   // comparison operator; [right]
	Conditional               // [test, then, else]
	Walrus                    // [Name, value]
	Lambda                    // [Params, body]
	Params                    // [Param...]
	Param                     // "", "/" (by position only), "=" (by keyword only), * or **; [Name, annotation?, default?]
	List                      // [elements...]
	Tuple                     // [elements...]
	Set                       // [elements...]
	Dict                      // [Pair or Starred...]
	Pair                      // [key, value]
	Comprehension             // opening bracket; [element or Pair, Clause...]
	Clause                    // [target, iterable, conditions...]

	Block     // [statements or expressions...]
	Assign    // [targets..., value]
	Augment   // operator without its =; [target, value]
	Annotate  // [target, annotation, value?]
	Return    // [value?]
	Delete    // [target]
	Simple    // pass, break, continue, raise or assert; [operands...]
	Global    // global or nonlocal; [Name...]
	Import    // the module after "from", or ""; [Alias...]
	Alias     // dotted name or *; [Name after "as"?]
	If        // [test, Block, test, Block..., else Block if any]
	While     // [test, Block, else Block?]
	For       // [target, iterable, Block, else Block?]
	Try       // [Block or Handler...]
	Handler   // [type?, Name?, Block]
	With      // [Item..., Block]
	Item      // [value, target?]
	Def       // "async" or ""; [Name, Params, annotation?, Block, decorators...]
	Class     // [Name, Tuple of bases, Block, decorators...]
	Match     // [subject, Case...]
	Case      // [pattern, guard?, Block]
	Pattern   // [patterns, or expressions to compare with...]
	Capture   // [Name]
	ClassTest // [class, patterns or Keyword...]
)

// Node is an expression, a statement or a part of one.
type Node struct {
	Kind       Kind
	Start, End int
	Text       string
	Kids       []*Node
}

// MaxDepth bounds nesting, of brackets, blocks and chains of operators alike.
const MaxDepth = 200

// Error says why source was refused.
type Error struct {
	Offset int
	Reason string
}

func (e *Error) Error() string { return e.Reason }

// fail abandons the parse. Only [attempt] recovers.
func fail(offset int, reason string) { panic(&Error{offset, reason}) }

func attempt(parse func()) (err *Error) {
	defer func() {
		if r := recover(); r != nil {
			var ours bool
			err, ours = r.(*Error)
			if !ours {
				panic(r)
			}
		}
	}()
	parse()
	return nil
}

// Parse returns the Block of a whole program, or why it cannot.
func Parse(src string) (program *Node, err *Error) {
	err = attempt(func() {
		p := parser{tokens: tokenize(src)}
		program = p.statements(tEnd)
	})
	return program, err
}

package script

import "github.com/tdewolff/parse/v2/js"

func (j *javascript) statements(list []js.IStmt) {
	for _, n := range list {
		j.statement(n)
	}
}

func (j *javascript) block(n *js.BlockStmt) {
	if n != nil {
		j.inScope(n, innerScope, func() { j.statements(n.List) })
	}
}

func (j *javascript) statement(n js.IStmt) {
	j.descend()
	defer j.ascend()
	switch n := n.(type) {
	case nil, *js.EmptyStmt, *js.Comment, *js.BranchStmt, *js.DirectivePrologueStmt:
	case *js.ExprStmt:
		// "node -p" prints the value of the last statement.
		j.look(j.eval(n.Value))
	case *js.VarDecl:
		j.declaration(n, nil)
	case *js.FuncDecl:
		j.hoist(j.identifier(n.Name.Data), j.callable(n, n.Params, &n.Body, n.Async || n.Generator, false))
	case *js.ClassDecl:
		j.let(j.identifier(n.Name.Data), j.class(n))
	case *js.ReturnStmt:
		j.give(j.eval(n.Value))
	case *js.ThrowStmt:
		j.escape(j.eval(n.Value))
	case *js.ImportStmt:
		j.importAll(n)
	case *js.BlockStmt:
		j.block(n)
	case *js.LabelledStmt:
		j.statement(n.Value)
	default:
		j.inScope(n, innerScope, func() { j.control(n) })
	}
}

func (j *javascript) control(n js.IStmt) {
	switch n := n.(type) {
	case *js.IfStmt:
		j.eval(n.Cond)
		j.statement(n.Body)
		j.statement(n.Else)
	case *js.WhileStmt:
		j.eval(n.Cond)
		j.statement(n.Body)
	case *js.DoWhileStmt:
		j.statement(n.Body)
		j.eval(n.Cond)
	case *js.ForStmt:
		j.eval(n.Init)
		j.eval(n.Cond)
		j.eval(n.Post)
		j.block(n.Body)
	case *js.ForInStmt:
		j.look(j.eval(n.Value))
		j.loop(n.Init, dataValue, n.Body)
	case *js.ForOfStmt:
		items := j.elements(j.eval(n.Value))
		if n.Await {
			items = j.escape(items)
		}
		j.loop(n.Init, items, n.Body)
	case *js.SwitchStmt:
		j.cases(n)
	case *js.TryStmt:
		j.block(n.Body)
		j.inScope(&n.Binding, innerScope, func() {
			j.bind(n.Binding, dataValue, j.let)
			j.block(n.Catch)
		})
		j.block(n.Finally)
	default:
		j.refuse("has a statement that is not understood, such as with or export")
	}
}

func (j *javascript) loop(head js.IExpr, items value, body *js.BlockStmt) {
	if declared, is := head.(*js.VarDecl); is {
		j.declaration(declared, items)
	} else {
		j.assign(head, items)
	}
	j.block(body)
}

func (j *javascript) cases(n *js.SwitchStmt) {
	j.eval(n.Init)
	j.inScope(&n.List, innerScope, func() {
		for _, clause := range n.List {
			j.eval(clause.Cond)
			j.statements(clause.List)
		}
	})
}

func (j *javascript) give(v value) {
	if j.function == nil {
		j.escape(v)
		return
	}
	j.store(&j.function.items, v)
}

// callable walks a function. One that is deferred returns a promise or a
// generator, and one with safeThis cannot have the global object as "this".
func (j *javascript) callable(node any, params js.Params, body *js.BlockStmt, deferred, safeThis bool) value {
	f := j.box(site{node, ""}, function)
	if f.slots == nil {
		f.slots, f.positional, f.missing = make([]cell, len(params.List)), len(params.List), undefined
		f.variadic = params.Rest != nil
	}
	if _, arrow := node.(*js.ArrowFunc); j.computed && !arrow {
		// A computed name could be "arguments", which shows what a running function was given.
		j.raise(&f.variadic)
		for _, slot := range f.slots {
			j.escape(slot.value)
		}
	}
	outer, inClass := j.function, j.inClass
	j.function, j.inClass = f, safeThis
	// Defaults cannot see the body's names, so parameters have a scope of their own.
	j.inScope(f, functionScope, func() {
		for i, param := range params.List {
			j.passName(param.Binding)
			j.bindElement(param, f.slots[i].value, j.let)
		}
		j.bind(params.Rest, dataValue, j.let)
		j.inScope(body, functionScope, func() { j.statements(body.List) })
	})
	if !endsWithReturn(body) {
		j.give(undefined)
	}
	if deferred {
		j.give(j.escape(f.items.value))
	}
	j.function, j.inClass = outer, inClass
	return f.value()
}

func endsWithReturn(body *js.BlockStmt) bool {
	if len(body.List) == 0 {
		return false
	}
	_, is := body.List[len(body.List)-1].(*js.ReturnStmt)
	return is
}

func (j *javascript) functionExpression(n *js.FuncDecl) (f value) {
	j.inScope(n, innerScope, func() {
		f = j.callable(n, n.Params, &n.Body, n.Async || n.Generator, false)
		if n.Name != nil {
			j.let(j.identifier(n.Name.Data), f)
		}
	})
	return f
}

func (j *javascript) class(n *js.ClassDecl) value {
	made := j.box(site{n, ""}, class).value()
	j.inScope(n, innerScope, func() {
		if n.Name != nil {
			j.let(j.identifier(n.Name.Data), made)
		}
		if n.Extends != nil && !j.eval(n.Extends).all(func(x atom) bool { return x.is(class) || x.sort == named && x.rule.base }) {
			j.refuse("inherits from a class that is not known to be harmless")
		}
		for i := range n.List {
			j.classElement(&n.List[i])
		}
	})
	return made
}

func (j *javascript) classElement(n *js.ClassElement) {
	switch {
	case n.StaticBlock != nil:
		j.refuse("runs statements in the body of a class")
	case n.Method != nil:
		j.defineMethod(n.Method, true)
	default:
		key, inClass := j.elementKey(&n.Name), j.inClass
		j.inClass = true
		j.install(key, j.eval(n.Init))
		j.inClass = inClass
	}
}

func (j *javascript) elementKey(name *js.ClassElementName) value {
	if name.Private != nil {
		return literal(j.identifier(name.Private.Data))
	}
	return j.key(&name.PropertyName)
}

func (j *javascript) defineMethod(n *js.MethodDecl, inClass bool) {
	key := j.elementKey(&n.Name)
	f := j.callable(n, n.Params, &n.Body, n.Async || n.Generator, inClass)
	if n.Get {
		// Calling a property that has a getter calls whatever the getter returns.
		j.install(key, f[0].box.items.value)
	}
	if name, _ := key.exact(); name == "constructor" && inClass {
		// A constructor may return any object in place of the new one, so "new" gives data.
		j.escape(f)
		return
	}
	j.install(key, f)
}

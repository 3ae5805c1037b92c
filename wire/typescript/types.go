package main

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// roots are the messages that a device sends or receives. Every type that they hold is declared too.
var roots = []string{"Answer", "Banner", "Call", "Card", "Control", "Edit", "Join", "Notice", "Push", "Reply", "Request", "Values"}

// renamed has the names that would hide one of JavaScript's own, or mean something else in the app.
var renamed = map[string]string{"Error": "Fault", "Bytes": "Base64"}

// open has the types for which a newer host, or any source, may send a value that the package does not list.
var open = []string{"Code", "Kind", "Source"}

// declareTypes returns the declarations of the roots and of all that they hold, ordered by name.
func (p *protocol) declareTypes() string {
	d := &declarer{protocol: p, declared: map[string]string{}}
	for _, root := range roots {
		d.refer(p.Scope().Lookup(root).Type())
	}
	var text strings.Builder
	for _, object := range exported[*types.TypeName](p) {
		text.WriteString(d.declared[object.Name()])
	}
	return text.String()
}

// declarer translates types, and collects a declaration for each named one that it meets.
type declarer struct {
	*protocol
	declared map[string]string
}

// refer returns how TypeScript writes the JSON form of t.
func (d *declarer) refer(t types.Type) string {
	switch t := t.(type) {
	case *types.Alias:
		return d.named(t.Obj(), func(name string) string { return "type " + name + " = " + d.refer(t.Rhs()) + ";" })
	case *types.Named:
		return d.named(t.Obj(), func(name string) string { return d.declare(name, t) })
	case *types.Pointer:
		return d.refer(t.Elem())
	case *types.Slice:
		return d.refer(t.Elem()) + "[]"
	case *types.Map:
		return "Record<string, " + d.refer(t.Elem()) + ">"
	case *types.Basic:
		if t.Info()&types.IsNumeric != 0 {
			return "number"
		}
		return map[types.BasicKind]string{types.Bool: "boolean", types.String: "string"}[t.Kind()]
	}
	panic(fmt.Sprintf("the type %s has no form in TypeScript", t))
}

func (d *declarer) named(object *types.TypeName, declare func(name string) string) string {
	switch {
	case isText(object.Type()) && object.Pkg() != d.Package:
		return "string"
	case object.Pkg() != d.Package:
		return "object" // json.RawMessage is the only other type from outside.
	}
	name, ok := renamed[object.Name()]
	if !ok {
		name = object.Name()
	}
	if _, met := d.declared[object.Name()]; !met {
		d.declared[object.Name()] = "" // A type may hold itself.
		d.declared[object.Name()] = d.export(object.Name(), declare(name))
	}
	return name
}

func isText(t types.Type) bool {
	method, _, _ := types.LookupFieldOrMethod(t, true, nil, "MarshalText")
	return method != nil
}

func (d *declarer) declare(name string, t *types.Named) string {
	if isText(t) {
		return "type " + name + " = string;"
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		return d.declareStruct(name, fields)
	}
	var values []string
	for _, value := range exported[*types.Const](d.protocol) {
		if value.Type() == t {
			values = append(values, value.Val().ExactString())
		}
	}
	if len(values) == 0 {
		values = []string{d.refer(t.Underlying())}
	} else if slices.Contains(open, name) {
		values = append(values, "(string & {})")
	}
	return "type " + name + " = " + strings.Join(values, " | ") + ";"
}

func (d *declarer) declareStruct(name string, fields *types.Struct) string {
	var embedded []string
	var body strings.Builder
	for i := range fields.NumFields() {
		field := fields.Field(i)
		tag := reflect.StructTag(fields.Tag(i))
		key, options, _ := strings.Cut(tag.Get("json"), ",")
		_, list := field.Type().Underlying().(*types.Slice)
		switch {
		case key == "-" || !field.Exported():
		case field.Embedded() && key == "":
			embedded = append(embedded, d.refer(field.Type()))
		case options != "":
			fmt.Fprintf(&body, "  %s?: %s;\n", key, d.refer(field.Type()))
		case list && !isText(field.Type()) && tag.Get("ts") != "nonnull": // Go writes a nil slice as null.
			fmt.Fprintf(&body, "  %s: %s | null;\n", key, d.refer(field.Type()))
		default:
			fmt.Fprintf(&body, "  %s: %s;\n", key, d.refer(field.Type()))
		}
	}
	if len(embedded) > 0 {
		name += " extends " + strings.Join(embedded, ", ")
	}
	return "interface " + name + " {\n" + body.String() + "}"
}

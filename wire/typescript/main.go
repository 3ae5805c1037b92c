// Command typescript writes the app's copy of the protocol: the JSON types of package wire, and its limits.
// `go generate ./wire` runs it, and its test fails while the app's copy is out of date.
package main

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"strings"
)

const header = "// Code generated from the Go package wire by `go generate ./wire`. DO NOT EDIT.\n"

func main() {
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range files {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil { //nolint:gosec // Source files are for everyone to read.
			log.Fatal(err)
		}
	}
}

// generate reads the package in dir, and returns the text of each file of the app by its path.
func generate(dir string) (map[string]string, error) {
	p, err := load(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read package wire: %w", err)
	}
	core := filepath.Join(dir, "..", "web", "src", "core")
	return map[string]string{
		filepath.Join(core, "wire.ts"):   header + p.declareTypes(),
		filepath.Join(core, "limits.ts"): header + "// Sizes are in bytes, and times in milliseconds.\n" + p.declareLimits(),
	}, nil
}

// protocol is package wire after type checking.
type protocol struct {
	*types.Package
	// summaries has the first sentence of the comment on each type and constant.
	summaries map[string]string
}

func load(dir string) (*protocol, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	positions, p := token.NewFileSet(), &protocol{summaries: map[string]string{}}
	var files []*ast.File
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(positions, path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		ast.Inspect(file, p.noteSummary)
	}
	config := types.Config{Importer: importer.ForCompiler(positions, "source", nil), IgnoreFuncBodies: true, DisableUnusedImportCheck: true}
	p.Package, err = config.Check("wire", positions, files, nil)
	return p, err
}

func (p *protocol) noteSummary(node ast.Node) bool {
	declaration, ok := node.(*ast.GenDecl)
	if !ok {
		return true
	}
	for _, spec := range declaration.Specs {
		comment, name := declaration.Doc, ""
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			name = spec.Name.Name
		case *ast.ValueSpec:
			name = spec.Names[0].Name
			if declaration.Lparen.IsValid() {
				comment = spec.Doc
			}
		}
		p.summaries[name] = new(doc.Package).Synopsis(comment.Text())
	}
	return false
}

// export returns one declaration, under the summary of the Go name that it stands for.
func (p *protocol) export(name, declaration string) string {
	if summary := p.summaries[name]; summary != "" {
		return "\n/** " + summary + " */\nexport " + declaration + "\n"
	}
	return "\nexport " + declaration + "\n"
}

// exported returns the package's exported objects of one sort, ordered by name.
func exported[T types.Object](p *protocol) (found []T) {
	for _, name := range p.Scope().Names() {
		if object, ok := p.Scope().Lookup(name).(T); ok && object.Exported() {
			found = append(found, object)
		}
	}
	return found
}

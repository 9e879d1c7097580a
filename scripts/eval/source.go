// The source that the questions are about, and where each of its symbols is.

package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// shown is all that the model may read. It leaves out this folder, and git's history, which has this folder too.
var shown = []string{"*.go", "*.md", "*.json", "go.mod", "docs/*.md"}

type source struct {
	files   map[string][]byte
	symbols []symbol // those of the program, not of its tests
}

// A symbol is a declaration at the top of a file. A method is named Type.method.
type symbol struct {
	name, file  string
	first, last int
	calls       []string // the plain functions that it calls
}

func readSource(root string) (*source, error) {
	s := &source{files: map[string][]byte{}}
	for _, pattern := range shown {
		names, _ := fs.Glob(os.DirFS(root), pattern)
		for _, name := range names {
			if strings.HasPrefix(name, ".") {
				continue
			}
			data, err := os.ReadFile(filepath.Join(root, name))
			if err == nil && pattern == "*.go" && !strings.HasSuffix(name, "_test.go") {
				err = s.addSymbols(name, data)
			}
			if err != nil {
				return nil, err
			}
			s.files[name] = data
		}
	}
	if s.files["agent.go"] == nil {
		return nil, errors.New("lmg's source is not here; run make eval at the top of its repository")
	}
	return s, nil
}

func (s *source) addSymbols(name string, data []byte) error {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, data, 0)
	if err != nil {
		return err
	}
	add := func(symbolName string, n ast.Node) {
		first, last := positions.Position(n.Pos()).Line, positions.Position(n.End()).Line
		added := symbol{name: symbolName, file: name, first: first, last: last}
		for inner := range ast.Preorder(n) {
			if call, ok := inner.(*ast.CallExpr); ok {
				added.calls = append(added.calls, types.ExprString(call.Fun))
			}
		}
		s.symbols = append(s.symbols, added)
	}
	ast.Inspect(file, func(n ast.Node) (descend bool) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			owner := ""
			if n.Recv != nil {
				owner = strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*") + "."
			}
			add(owner+n.Name.Name, n)
		case *ast.ValueSpec:
			add(n.Names[0].Name, n)
		case *ast.TypeSpec:
			add(n.Name.Name, n)
		default:
			return true
		}
		return false
	})
	return nil
}

// named returns the symbols that have one of the names, which are written with | between them.
func (s *source) named(names string) []symbol {
	return slices.DeleteFunc(slices.Clone(s.symbols), func(sym symbol) bool {
		return !slices.Contains(strings.Split(names, "|"), sym.name)
	})
}

func (s *source) callersOf(function string) (names []string) {
	for _, sym := range s.symbols {
		if slices.Contains(sym.calls, function) {
			names = append(names, sym.name)
		}
	}
	return names
}

// has reports whether the program, without its tests and docs, has the text in any case.
func (s *source) has(text string) bool {
	for name, data := range s.files {
		isProgram := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
		if isProgram && strings.Contains(strings.ToLower(string(data)), strings.ToLower(text)) {
			return true
		}
	}
	return false
}

func (s *source) copyTo(dir string) error {
	err := os.MkdirAll(dir+"/docs", 0o755)
	for name, data := range s.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	return err
}

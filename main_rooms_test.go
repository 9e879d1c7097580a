// The layout that DESIGN.md describes: a file's prefix is its room, and a room uses only lower floors.

package main

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

var floors = map[string]int{
	"main":  5,
	"agent": 4,
	"chat":  3, "sandbox": 3, "survey": 3, "evidence": 3,
	"codemap": 2, "repo": 2, "syntax": 2,
	"config": 1, "console": 1,
	"text": 0, "embed": 0,
}

func roomOf(file string) string {
	room, _, _ := strings.Cut(strings.TrimSuffix(file, ".go"), "_")
	return room
}

func TestRooms(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"linux", "darwin"} {
		for _, fault := range roomFaults(t, system, floors) {
			t.Error(fault)
		}
	}
	flat := map[string]int{}
	contains(t, strings.Join(roomFaults(t, "linux", flat), "\n"), "main.go is in no room", "not on a lower floor")
}

func roomFaults(t *testing.T, system string, floors map[string]int) (faults []string) {
	context := build.Default
	context.GOOS = system
	pkg, err := context.ImportDir(".", 0)
	must(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
		must(t, err)
		files = append(files, file)
		if _, known := floors[roomOf(name)]; !known {
			faults = append(faults, name+" is in no room")
		}
		if len(file.Comments) == 0 || file.Comments[0].Pos() > file.Package {
			t.Fatal(name + " does not open with its job")
		}
	}

	// Imports are left unresolved: only the package's own names matter here.
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
	own, _ := (&types.Config{Error: func(error) {}}).Check("main", positions, files, info)
	fileOf := func(at token.Pos) string { return positions.Position(at).Filename }

	for use, object := range info.Uses {
		from, to := fileOf(use.Pos()), fileOf(object.Pos())
		if object.Pkg() != own || roomOf(from) == roomOf(to) {
			continue
		}
		if floors[roomOf(to)] >= floors[roomOf(from)] {
			faults = append(faults, from+" uses "+object.Name()+" from "+to+", which is not on a lower floor")
		}
	}
	for name, object := range info.Defs {
		method, _ := object.(*types.Func)
		if method == nil || method.Signature().Recv() == nil {
			continue
		}
		_, typeName, _ := strings.Cut(method.Signature().Recv().Type().String(), "main.")
		receiver := own.Scope().Lookup(typeName)
		if receiver != nil && roomOf(fileOf(receiver.Pos())) != roomOf(fileOf(name.Pos())) {
			faults = append(faults, fileOf(name.Pos())+" adds "+name.Name+" to another room's type")
		}
	}
	return faults
}

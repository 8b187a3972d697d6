package lsp

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/lexer"
	"github.com/sclc/sclc/parser"
)

// includable is the disk, with the editor's text in place of each file that is open.
type includable struct {
	parser.Disk
	open buffers
}

func (b *includable) Find(from, path string) (string, error) {
	if from != "" && !filepath.IsAbs(from) {
		return "", errors.New("this text is in no folder until it is saved")
	}
	name, err := b.Disk.Find(from, path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(from), path)
	}
	if errors.Is(err, fs.ErrNotExist) && b.open.at(path) != nil { // it has never been saved
		return path, nil
	}
	return name, err
}

func (b *includable) Read(name string) ([]byte, error) {
	if d := b.open.at(name); d != nil {
		return []byte(d.text.all), nil
	}
	return b.Disk.Read(name)
}

// reparsing is includable, with blanks for the lines that have been parsed before.
type reparsing struct {
	includable
	trees *trees
	fills map[string]func(*ast.File)
}

func (r *reparsing) Read(name string) ([]byte, error) {
	data, err := r.includable.Read(name)
	if err == nil {
		data, r.fills[name] = r.trees.blank(name, string(data))
	}
	return data, err
}

func (v *view) readIncludes() diag.List {
	from := &reparsing{includable{open: v.open}, v.trees, map[string]func(*ast.File){}}
	found := parser.ReadIncludes(v.file, from)
	for _, file := range v.file.Files()[1:] {
		from.fills[file.Source.Name](file)
	}
	return found
}

// mayInclude reports whether a change to another document can change what is said of this one.
func (v *view) mayInclude(other *document) bool {
	for stmt := range v.file.Statements() {
		if s, ok := stmt.(*ast.Include); ok && (s.File == nil || other.isFile(s.File.Source.Name)) {
			return true
		}
	}
	return false
}

// includesAreCurrent reports whether each included file still has the text that was read.
func (v *view) includesAreCurrent() bool {
	return !slices.ContainsFunc(v.file.Files()[1:], func(f *ast.File) bool {
		data, err := (&includable{open: v.open}).Read(f.Source.Name)
		return err != nil || !decodesTo(string(data), f.Source)
	})
}

// entrances returns, for each included file, the path in the document's first include that leads to it.
func (v *view) entrances() map[*diag.Source]diag.Span {
	all := map[*diag.Source]diag.Span{}
	var own diag.Span
	for stmt := range v.file.Statements() {
		s, ok := stmt.(*ast.Include)
		if !ok || s.File == nil {
			continue
		}
		if s.Span.Source == v.file.Source {
			own = s.Path.Span
		}
		if _, known := all[s.File.Source]; !known {
			all[s.File.Source] = own
		}
	}
	return all
}

// completePath offers the folders and rules files that go on from the path at an offset, if that is in an include.
func (v *view) completePath(offset int) (_ []completionItem, isPath bool) {
	line := tokens(v.lineAt(offset))
	if len(line) == 0 || !line[0].is("include") || offset <= line[0].End || v.path == "" {
		return nil, false
	}
	typed, folder := v.file.Source.Span(offset, offset), ""
	if len(line) > 1 && line[1].kind != lexer.Comment && offset >= line[1].Start {
		typed = line[1].Span
		before := strings.TrimPrefix(typed.Source.Text[typed.Start:offset], `"`)
		folder = before[:strings.LastIndex(before, "/")+1]
	}
	list := &completions{replace: v.rangeOf(typed), items: []completionItem{}}
	if offset > typed.End || slices.ContainsFunc(line, func(t token) bool { return t.kind == lexer.Comment && t.Start < offset }) {
		return list.items, true
	}
	dir := filepath.Join(filepath.Dir(v.path), folder)
	entries, _ := os.ReadDir(dir) // a folder that is not there has nothing to offer
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case entry.IsDir():
			list.add(kindFolder, "", `"`+folder+name+"/")
		case strings.Contains(name, "SCFile") && !v.isFile(filepath.Join(dir, name)):
			list.add(kindFile, "", `"`+folder+name+`"`)
		}
	}
	return list.items, true
}

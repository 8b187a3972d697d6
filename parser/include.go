package parser

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
)

// Files is where included files come from. [Disk] is the usual one.
type Files interface {
	// Find returns the name of the file that a path means in the file named from. Every path to one file must give
	// the same name, which appears in diagnostics. The file that ReadIncludes starts at is found from "".
	Find(from, path string) (name string, err error)
	// Read returns the content of a file that Find has named.
	Read(name string) ([]byte, error)
}

// ReadIncludes parses each file that a parsed file includes, at any depth, and puts it in its *ast.Include.
// It returns their syntax errors, and an error for each include that cannot be followed.
func ReadIncludes(file *ast.File, files Files) diag.List {
	in := includer{files: files, parsed: map[string]*ast.File{}}
	if name, err := files.Find("", file.Source.Name); err == nil { // otherwise no include can lead back to it
		in.parsed[name] = file
	}
	in.follow(file)
	return firstFaults(in.found)
}

type includer struct {
	files           Files
	parsed          map[string]*ast.File
	path            []*ast.Include // that led to the file at hand
	includes, bytes int            // so far
	pastLimit       bool
	found           diag.List
}

func (in *includer) follow(file *ast.File) {
	for _, line := range file.Lines {
		if s, ok := line.Stmt.(*ast.Include); ok {
			s.File = nil
			if !in.pastLimit && len(in.found) <= limit.BadLines {
				in.include(s)
			}
			s.Failed = s.File == nil
		}
	}
}

func (in *includer) include(s *ast.Include) {
	in.includes++
	if in.includes > limit.Includes {
		in.refuse(s, "the rules have more than %d includes", limit.Includes)
		return
	}
	name, err := in.files.Find(s.Span.File(), s.Path.Text)
	if err != nil {
		in.found.Add(unreadable(s, err))
		return
	}
	if known := in.parsed[name]; known != nil {
		in.again(s, known)
		return
	}
	if len(in.path) == limit.IncludeNesting {
		in.refuse(s, "includes nest more than %d deep", limit.IncludeNesting)
		return
	}
	data, err := in.files.Read(name)
	in.bytes += len(data)
	switch {
	case err != nil:
		in.found.Add(unreadable(s, err))
	case in.bytes > limit.IncludedBytes:
		in.refuse(s, "with this one, the included files hold more than %d MiB", limit.IncludedBytes>>20)
	default:
		file, syntax := Parse(name, data)
		in.found.Add(syntax...)
		s.File, in.parsed[name] = file, file
		in.path = append(in.path, s)
		in.follow(file)
		in.path = in.path[:len(in.path)-1]
	}
}

// again takes an include of a file that has been parsed, which is a cycle if that file is still being read.
func (in *includer) again(s *ast.Include, file *ast.File) {
	steps := append(slices.Clip(in.path), s)
	start := slices.IndexFunc(steps, func(step *ast.Include) bool { return step.Span.Source == file.Source })
	if start < 0 {
		s.File = file
		return
	}
	fault := code.Include.Error(s.Path.Span, "%s includes itself", file.Source.Name).
		WithHelp("remove this line; what two files share goes in a third that both include")
	for _, step := range in.path[start:] {
		fault = fault.WithRelated(step.Span, "by way of %s", step.File.Source.Name)
	}
	in.found.Add(fault)
}

func (in *includer) refuse(s *ast.Include, format string, most int) {
	in.pastLimit = true
	in.found.Add(code.Limit.Error(s.Path.Span, format, most).WithHelp("write more of the rules in the file that you give to sclc"))
}

func unreadable(s *ast.Include, err error) diag.Diagnostic {
	if errors.Is(err, fs.ErrNotExist) {
		return code.Include.Error(s.Path.Span, "cannot include %s: there is no such file", spell.Quote(s.Path.Text)).
			WithHelp(`the path starts at the folder of the file that holds this line, has "/" between its parts, and takes no wildcards`)
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return code.Include.Error(s.Path.Span, "cannot include %s: %s", spell.Quote(s.Path.Text), err).
		WithHelp("name a rules file that can be read, or write its lines in place of this one")
}

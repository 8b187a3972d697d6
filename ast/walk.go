package ast

import "iter"

// Statements yields the file's statements in order. Those of an included file follow the first Include that names it.
func (f *File) Statements() iter.Seq[Stmt] {
	return func(yield func(Stmt) bool) { f.walk(map[*File]bool{}, yield) }
}

func (f *File) walk(seen map[*File]bool, yield func(Stmt) bool) bool {
	if f == nil || seen[f] {
		return true
	}
	seen[f] = true
	for _, line := range f.Lines {
		if line.Stmt != nil && !yield(line.Stmt) {
			return false
		}
		if include, ok := line.Stmt.(*Include); ok && !include.File.walk(seen, yield) {
			return false
		}
	}
	return true
}

// Files returns the file and then all that it includes, at any depth, each once.
func (f *File) Files() []*File {
	files, listed := []*File{f}, map[*File]bool{f: true}
	for stmt := range f.Statements() {
		if include, ok := stmt.(*Include); ok && include.File != nil && !listed[include.File] {
			listed[include.File] = true
			files = append(files, include.File)
		}
	}
	return files
}

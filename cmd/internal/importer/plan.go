package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// The most that one line holds, so that it can be read.
const (
	handlesToLine = 12
	taintColumns  = 100
)

// line is one rule, and the items that it says.
type line struct {
	primary string
	predicate
	items []*item
}

// plan groups equal relations under one primary.
func (im *importer) plan(n *names) (lines []*line) {
	var order []predicate
	groups := map[predicate][]*item{}
	for _, w := range im.workloads {
		for it := range w.taken() {
			if groups[it.predicate] == nil {
				order = append(order, it.predicate)
			}
			groups[it.predicate] = append(groups[it.predicate], it)
		}
	}
	tolerating := map[string]*line{}
	for _, r := range order {
		for _, l := range n.lines(r, groups[r]) {
			if open := tolerating[l.primary]; r.verb == tolerates && open != nil && len(open.rest)+len(r.rest) < taintColumns {
				open.rest, open.items = open.rest+", "+r.rest, append(open.items, l.items...)
				continue
			}
			if lines = append(lines, l); r.verb == tolerates {
				tolerating[l.primary] = l
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b *line) int { return strings.Compare(a.primary, b.primary) })
	return lines
}

func (n *names) lines(r predicate, items []*item) (lines []*line) {
	group := make([]*workload, len(items))
	for i, it := range items {
		group[i] = it.owner
	}
	chosen, byHandle := n.choose(slices.Compact(group)), map[string][]*item{}
	for _, it := range items {
		if handle := chosen[it.owner]; handle != "" {
			byHandle[handle] = append(byHandle[handle], it)
		} else {
			it.leave("no label, kind, name or namespace picks just the workloads that have it")
		}
	}
	for some := range slices.Chunk(slices.Sorted(maps.Keys(byHandle)), handlesToLine) {
		l := &line{primary: strings.Join(some, ", "), predicate: r}
		for _, handle := range some {
			l.items = append(l.items, byHandle[handle]...)
		}
		lines = append(lines, l)
	}
	return lines
}

// ruleFile is an SCFile, as the compiler reads it.
type ruleFile struct {
	text    []byte
	source  *diag.Source
	program *sema.Program
	found   diag.List
	garbled bool          // some line did not parse
	lines   map[int]*line // by number
}

func write(lines []*line, label string) *ruleFile {
	var text strings.Builder
	if label != "app" {
		text.WriteString("default label " + label + "\n\n")
	}
	for _, l := range lines {
		said := map[string]bool{}
		for _, it := range l.items {
			for _, comment := range it.comments {
				if !said[comment] {
					text.WriteString(comment + "\n")
				}
				said[comment] = true
			}
		}
		text.WriteString(l.rule(l.primary) + "\n")
	}
	draft, _ := parser.Parse("SCFile", []byte(text.String())) // a bad line is printed as it is, and reported below
	f := &ruleFile{text: printer.Format(draft), lines: map[int]*line{}}
	file, syntax := parser.Parse("SCFile", f.text)
	f.program, f.found = sema.Analyze(file)
	f.source, f.garbled, f.found = file.Source, syntax.HasErrors(), append(syntax, f.found...)
	for _, parsed := range file.Lines {
		if _, setting := parsed.Stmt.(*ast.Default); parsed.Stmt != nil && !setting && len(f.lines) < len(lines) {
			f.lines[parsed.Stmt.Where().Line()] = lines[len(f.lines)]
		}
	}
	return f
}

// blame gives up the items of each rule that has a part in an error, and returns the errors.
func (f *ruleFile) blame(found diag.List) diag.List {
	found = slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	for _, d := range found {
		for _, involved := range append([]diag.Related{{Span: d.Span}}, d.Related...) {
			if at := involved.Span; at.Source == f.source && f.lines[at.Line()] != nil {
				for _, it := range f.lines[at.Line()].items {
					it.leave("its rule would be an error: " + d.Message)
				}
			}
		}
	}
	return found
}

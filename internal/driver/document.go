package driver

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Document is one document, with the changes that the rules ask of it. A visitor adds to its Results.
type Document struct {
	*Results
	File     *File
	Tree     *tree.Doc
	Objects  []*manifest.Object
	Ruled    []*manifest.Object   // those that some rule applies to
	Selected []*manifest.Template // those that the compile is for
	Patch    edit.Patch           // not yet settled
}

func (l *loader) document(d *Document) {
	reader := manifest.Reader{Kinds: l.kinds, Namespace: l.Namespace}
	d.Objects = reader.Objects(d.Tree.Root(), &d.Patch)
	for _, o := range d.Objects {
		d.manifest = d.manifest || len(o.Templates) > 0 || o.APIVersion != "" && o.Group() != "kustomize.config.k8s.io"
		ruled := false
		for _, t := range o.Templates {
			ruled = l.template(d, &reader, t) || ruled
		}
		if ruled {
			d.Ruled = append(d.Ruled, o)
		}
	}
	l.doubts(d, &reader)
	if d.Found.Add(reader.Faults.Diagnostics()...); len(reader.Faults) > 0 {
		d.broken = true
	} else if l.Visit != nil {
		l.Visit(d)
	}
}

// doubts tells of objects that the rules may be meant for, and do not reach.
func (l *loader) doubts(d *Document, reader *manifest.Reader) {
	d.Found.Add(reader.Warnings...)
	for _, w := range reader.UnknownKinds {
		if l.Program != nil && len(l.Select) == 0 && len(l.Program.Matching(w)) > 0 {
			d.Found.Add(code.UnknownKind.Note(w.At, "a rule matches the pods of %s, but sclc does not know this kind and leaves it alone", w).
				WithHelp("add it: --template-path %s=spec.template", w.Kind.Name))
		}
	}
}

// template gives one workload its rules, and reports whether it has any.
func (l *loader) template(d *Document, reader *manifest.Reader, t *manifest.Template) bool {
	d.Workloads = append(d.Workloads, t.Workload)
	var matching []*ir.Rule
	var mark manifest.Mark
	if l.Program != nil && (len(l.Select) == 0 || slices.ContainsFunc(l.Select, func(name string) bool { return Selects(name, t.Workload) })) {
		d.Selected = append(d.Selected, t)
		matching, mark = l.Program.Matching(t.Workload), l.merger.Mark
	}

	before := len(reader.Faults)
	reader.ReadFields(t, mark)
	if l.Lenient { // a duplicate on the way to a change is reported when the patch is settled
		kept := slices.DeleteFunc(reader.Faults[before:], func(f tree.Fault) bool {
			return len(matching) == 0 || f.Cause == tree.DuplicateKey
		})
		reader.Faults = reader.Faults[:before+len(kept)]
	}
	var onKuscia *kusciaTemplate
	if t.Kind.Kuscia || l.AsKuscia {
		onKuscia = newKusciaTemplate(t, l.Program, &d.Found)
		defer onKuscia.finish()
	}
	if mark == "" || len(reader.Faults) > before {
		return false
	}
	if t.IsPatch && len(l.Program.Rules()) > 0 {
		d.Found.Add(code.KustomizePatch.Note(t.At, "%s has neither a selector nor pod labels, so it is taken for a kustomize patch, and only a rule that names it applies", t.Workload).
			WithHelp(`pick it with name(%s), or compile what "kustomize build" prints`, t.Name))
	}
	if len(matching) > 0 && t.IsLivePod() && !l.Running {
		t.NodeName = ""
	}
	bound := make([]lower.Bound, 0, len(matching))
	t.Constraints = slices.Grow(t.Constraints, len(matching))
	for _, r := range matching {
		d.matched = append(d.matched, r.Number)
		var c *ir.Constraint
		if onKuscia != nil {
			c = onKuscia.bind(r)
		} else {
			c = r.Bind(t.Workload, &d.Found)
		}
		if c != nil {
			bound, t.Constraints = append(bound, lower.Bound{Rule: r, Constraint: c}), append(t.Constraints, c)
		}
		if t.Kind.OnePerNode && confines(r) {
			d.Found.Add(code.ConfinedDaemonSet.Warning(r.PrimaryAt, "this rule also confines %s, which is meant to run on every node", t.Workload).
				WithRelated(t.At, "defined here").WithHelp(`write "not kind(DaemonSet)" in the primary, or name the DaemonSet if this is meant`))
		}
	}
	d.Removed += l.merger.Merge(t, bound, &d.Found)
	return len(matching) > 0
}

// confines reports whether a rule keeps pods off nodes, and takes them in without asking for anything.
func confines(r *ir.Rule) bool {
	sweeping := func(t selector.Term) bool {
		return !slices.ContainsFunc(t, func(req selector.Req) bool { return !req.Absent })
	}
	return (r.Requires(ir.Near) || r.Requires(ir.Spread) && r.MinDomains == 0 || r.Requires(ir.On) && !r.Selector.IsAll()) &&
		slices.ContainsFunc(r.Primary, sweeping)
}

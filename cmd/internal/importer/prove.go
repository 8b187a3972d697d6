package importer

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/sema"
)

type constraints = []*ir.Constraint

// trials reads each relation back on its own, so that one bad item does not take others with it.
type trials struct {
	label  string
	parsed map[predicate]*ruleFile
}

// try returns why an item's relation does not give the item back, or "".
func (t trials) try(it *item) string {
	const badWord = "it holds a key or a value that no label may have"
	if !plain(it.predicate.rest) {
		return badWord
	}
	f := t.parsed[it.predicate]
	if f == nil {
		f = write([]*line{{primary: "*", predicate: it.predicate}}, t.label)
		t.parsed[it.predicate] = f
	}
	if f.garbled {
		return badWord
	}
	log := ir.Log{Found: slices.Clone(f.found)}
	var bound constraints
	for _, r := range (*ir.Program)(f.program).Rules() {
		if c := r.Bind(it.owner.Workload, &log); c != nil {
			bound = append(bound, c)
		}
	}
	if i := slices.IndexFunc(log.Found, func(d diag.Diagnostic) bool { return d.Severity == diag.Error }); i >= 0 {
		return "its rule would be an error: " + log.Found[i].Message
	}
	if len(bound) != 1 || !alike(it.list, bound, constraints{it.Constraint}) {
		return "no rule says just this"
	}
	if it.Relation == relation.NodeAffinity && selector.All().Within(bound[0].Selector) {
		return "it tells no node from another"
	}
	return ""
}

func (im *importer) compile(p *sema.Program, manifests []sema.Manifest) ([]sema.Manifest, diag.List) {
	out, found := codegen.Compile(p, manifests, codegen.Options{Options: im.opts, InPlace: true})
	if out == nil {
		return nil, found
	}
	data := map[string][]byte{}
	for _, f := range out.Files {
		if f.Changed() {
			data[f.Name] = f.Bytes()
		}
	}
	return replaced(manifests, data), found
}

// compare reads the compiled manifests, and gives up the items of each list that no longer means what it did.
func (im *importer) compare(compiled []sema.Manifest) (found diag.List) {
	project := im.load(compiled, nil)
	if project.Found.HasErrors() || len(project.Workloads) != len(im.workloads) {
		return append(project.Found, unproved(diag.Span{}, "the compiled manifests would not hold the same workloads"))
	}
	for i, w := range im.workloads {
		for list := range ir.Lists {
			if alike(list, w.Constraints, project.Workloads[i].Constraints) {
				continue
			}
			found.Add(unproved(w.At, "a compile would change the constraints of "+w.String()))
			for it := range w.taken() {
				if it.list == list {
					it.leave("as rules, the items of this list would mean something else")
				}
			}
		}
	}
	return found
}

// alike reports whether two sets of constraints have the same effect in one list.
func alike(list ir.List, a, b constraints) bool {
	outside := func(c *ir.Constraint) bool { return c.List() != list }
	a, b = slices.DeleteFunc(slices.Clone(a), outside), slices.DeleteFunc(slices.Clone(b), outside)
	switch {
	case slices.Equal(ids(a), ids(b)):
		return true
	case list == ir.RequiredNodeAffinity:
		these, errA := nodes(a)
		those, errB := nodes(b)
		return errA == nil && errB == nil && these.Within(those) && those.Within(these)
	}
	var log ir.Log
	return slices.Equal(ids(lower.Combine(list, a, &log)), ids(lower.Combine(list, b, &log))) && len(log.Found) == 0
}

func ids(given constraints) (sorted []string) {
	for _, c := range given {
		sorted = append(sorted, c.ID())
	}
	slices.Sort(sorted)
	return sorted
}

func nodes(given constraints) (selector.Set, error) {
	sets := []selector.Set{selector.All()}
	for _, c := range given {
		sets = append(sets, c.Selector)
	}
	return selector.And(sets...)
}

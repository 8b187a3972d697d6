// Package fieldlint finds the mistakes in hand-written placement fields that show in one workload alone.
package fieldlint

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// linter holds the state of one walk over the placement fields of a pod spec.
type linter struct {
	found    diag.List // errors
	advice   ir.Log    // what the API server accepts
	template *manifest.Template
	trail    []level
	marked   map[tree.Node]*manifest.Item // the items that a compile wrote
	written  bool                         // the walk is inside one of them
	keys     []nodeKey
}

// Objects lints every pod template of the objects, whose fields must have been read.
func Objects(objects []*manifest.Object) *ir.Log {
	log := &ir.Log{}
	for _, o := range objects {
		for _, t := range o.Templates {
			if !t.Layout.PodSpec.IsSet() { // it has a schema of its own
				continue
			}
			l := linter{template: t}
			l.surroundings()
			l.podSpec()
			log.Found.Add(l.found...)
			log.Merge(&l.advice)
		}
	}
	return log
}

// Affinity reports what the API server would refuse in the value of an affinity field.
func Affinity(n tree.Node) diag.List {
	var d tree.Decoder
	if !tree.Decode(&d, n, "affinity", &corev1.Affinity{}) {
		return d.Faults.Diagnostics()
	}
	var l linter
	l.walk(n, "affinity", &affinity)
	return l.found
}

func (l *linter) podSpec() {
	t := l.template
	for key, value := range t.Spec.Entries() {
		f := podSpec.field(key.Text())
		if f == nil {
			l.otherPodField(key)
			continue
		}
		if l.trail == nil {
			l.trail = append(make([]level, 0, 8), level{shape: &podSpec})
			l.findMarked()
		}
		l.field(value, f)
	}
	l.repeatedSpreads(t.Spec.Get("topologySpreadConstraints"))
	l.splitExclusions(t.Items[ir.RequiredNodeAffinity])
	l.nodeKeys()
}

func (l *linter) findMarked() {
	var add func(items []manifest.Item)
	add = func(items []manifest.Item) {
		for i := range items {
			item := &items[i]
			if item.Stale || item.Mark != "" {
				if l.marked == nil {
					l.marked = map[tree.Node]*manifest.Item{}
				}
				l.marked[item.Node] = item
			}
			add(item.Expressions)
		}
	}
	for _, items := range l.template.Items {
		add(items)
	}
}

func (l *linter) stale(n tree.Node) bool { return l.marked[n] != nil && l.marked[n].Stale }

// advise keeps a finding about a field that someone wrote by hand. What a rule wrote is judged as a rule.
func (l *linter) advise(d diag.Diagnostic) {
	if !l.written {
		l.advice.Found.Add(d)
	}
}

// inside reports whether the walk has come through a field.
func (l *linter) inside(name string) bool {
	return slices.ContainsFunc(l.trail, func(at level) bool { return at.name == name })
}

package manifest

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// readOperated reads the labels that an operator gives a workload's pods, and keeps the resource valid under any edit.
func (r *Reader) readOperated(t *Template, at cursor) {
	layout := t.Layout
	for _, source := range layout.UserLabels {
		if !source.When.Allows(t.Get) {
			continue
		}
		for _, label := range r.Labels(r.mapping(t.anchor(source.Path), source.Keys)) {
			if !slices.ContainsFunc(source.Except, func(start string) bool { return strings.HasPrefix(label.Key, start) }) {
				t.Labels = t.Labels.With(label.Key, label.Value)
			}
		}
	}
	byUser := t.Labels
	var self []string
	for _, label := range layout.OperatorLabels {
		_, taken := byUser.Get(label.Key)
		if value := label.Value.Eval(t.Get); value != "" && (!taken || !label.Yields) {
			t.Labels = t.Labels.With(label.Key, value)
		}
		if label.IsSelf {
			self = append(self, label.Key)
		}
	}
	if own := t.Get(layout.Labels); layout.SelfByUser && own.Len() > 0 {
		t.Self = t.labelTerm(xslices.Map(new(Reader).Labels(own), func(l selector.Label) string { return l.Key }))
	} else {
		t.Self, t.SelfByRevision = t.labelTerm(self), layout.SelfByRevision
	}

	for list := range ir.Lists {
		if field, rest := list.Path(kube.PodTemplate); layout.Override != nil {
			t.overridden[list] = t.Spec.Get(slices.Concat(layout.Override, field, rest)...).Len() > 0
		}
	}
	if !layout.Optional { // "cruiseControl: {}" asks for a pod
		at.patch.KeepIfEmpty()
	}
	if layout.NeedsContainer {
		at.patch.Key(layout.PodSpec.Keys...).Require(tree.ListOf().As("containers"))
	}
}

// labelTerm returns a term for the workload's values of some labels, or nil if one is not known.
func (t *Template) labelTerm(keys []string) (term selector.Term) {
	for _, key := range keys {
		value, known := t.Labels.Get(key)
		if !known {
			return nil
		}
		term = term.With(selector.In(key, value))
	}
	return term
}

// fillsSpread reports whether a spread constraint asks the operator for its selector.
func (t *Template) fillsSpread(item tree.Node) bool {
	return t.Layout.FillsSpread != "" && item.Get(t.Layout.FillsSpread).Str() != ""
}

func (t *Template) withSelf(pods selector.Set, isMissing bool) selector.Set {
	if isMissing {
		pods = selector.All()
	}
	both, _ := pods.And(selector.Set{t.Self})
	return both
}

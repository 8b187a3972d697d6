package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Item is one item of a placement list, or one expression of a required node term.
type Item struct {
	Node          tree.Node
	Text          diag.Span // all of its lines
	Mark          Mark
	MarkAt        diag.Span // zero if it has no mark, or has it from its term or its expressions
	KeepsDefaults bool      // its mark says so
	// Stale says that an earlier compile wrote it under the mark of this one, which keeps it only if a rule asks for it.
	Stale bool
	// Constraint is nil in a stale item, and in one that Kubernetes would refuse.
	Constraint *ir.Constraint

	// Of a required node term:
	Expressions []Item
	HandWritten selector.Set // what it says without any owner's expressions
	NewOwner    Mark         // of a term with this compile's mark that stays, because it holds that owner's expressions
	// Family is the index of a term, the same for all that differ only in stale expressions; or NoBase, or Orphaned.
	Family int
}

// The families of node terms that are all stale.
const (
	NoBase   = -1 // they hold nothing but this compile's expressions
	Orphaned = -2 // they are copies of a term that is no longer there
)

// ReadFields fills t.Items and t.Constraints, and returns the faults of those fields. Items that bear the mark are stale,
// unless the mark is empty.
func (t *Template) ReadFields(mark Mark) tree.Faults {
	r := &Reader{}
	readable := func(string) bool { return true }
	if t.IsDeclared && t.Only == nil {
		readable, r.Faults = t.declaredFields()
	}
	if parent, key := r.holder(t.Spec, t.Layout.Fields[kube.NodeSelector], nil); parent.Exists() && t.Only == nil && readable(key) {
		r.readNodeSelector(t, parent, key)
	}
	for list := range ir.Lists {
		field, rest := t.ListPath(list)
		if field == nil || !readable(field[0]) {
			continue
		}
		parent, key := r.holder(t.Spec, field, rest)
		if !parent.Exists() {
			continue
		}
		t.Items[list] = readItems(r.Child(parent, key, tree.List), mark)
		if list == ir.RequiredNodeAffinity {
			r.readNodeTerms(t, parent.Key(key), mark)
			continue
		}
		for i := range t.Items[list] {
			item := &t.Items[list][i]
			if item.Stale {
				continue
			}
			item.Constraint = t.decodeItem(&r.Decoder, list, item.Node)
			if item.Constraint != nil {
				item.Constraint.Generated = item.Mark != ""
				t.Constraints = append(t.Constraints, item.Constraint)
			}
		}
	}
	t.inherit(mark)
	if t.IsDeclared { // a placeholder in a value of the chart's does not make the file a template
		return slices.DeleteFunc(r.Faults, func(f tree.Fault) bool { return f.Cause == tree.Placeholder })
	}
	return r.Faults
}

// holder returns the last key of a path that is given in two parts, and the mapping that would hold it.
func (r *Reader) holder(spec tree.Node, field, rest []string) (tree.Node, string) {
	if field == nil || !spec.Get(field[0]).Exists() {
		return tree.Node{}, ""
	}
	if len(rest) > 0 {
		spec, field = r.mapping(spec, field), rest
	}
	last := len(field) - 1
	return r.mapping(spec, field[:last]), field[last]
}

func (r *Reader) readNodeSelector(t *Template, parent tree.Node, key string) {
	n := r.Child(parent, key, tree.Map)
	if n.Len() == 0 {
		return
	}
	c := ir.RequiredNodeAffinity.Blank()
	c.Origin = &ir.Origin{At: parent.Key(key).Span(), FromNodeSelector: true}
	c.Selector = selector.Set{r.Labels(n).Term()}
	for key, value := range n.Entries() {
		addLabelSpans(c.Origin, key.Text(), key, value)
	}
	t.Constraints = append(t.Constraints, &c)
}

func addLabelSpans(o *ir.Origin, key string, scalars ...tree.Node) {
	for _, n := range scalars {
		at := n.Span()
		if len(at.Text()) == len(n.Text())+len(`""`) && !n.IsAlias() {
			at = at.Source.Span(at.Start+1, at.End-1)
		}
		if n.Text() != "" {
			o.NodeLabels = append(o.NodeLabels, ir.LabelSpan{Key: key, Text: n.Text(), At: at})
		}
	}
}

func addNodeTermSpans(o *ir.Origin, term tree.Node) {
	for _, e := range term.Get("matchExpressions").Items() {
		key := e.Get("key")
		addLabelSpans(o, key.Text(), key)
		addLabelSpans(o, key.Text(), e.Get("values").List()...)
	}
	for _, e := range term.Get("matchFields").Items() {
		addLabelSpans(o, selector.NameField, e.Get("values").List()...)
	}
}

func readItems(list tree.Node, mark Mark) (items []Item) {
	for i, n := range list.Items() {
		item := Item{Node: n, Text: list.ItemText(n), Family: i}
		if written, exact := n.Written(); written == n {
			item.readMark(list)
		} else if exact && written.Parent().Kind() == tree.List { // an item of a build has the mark of the one that it was made from
			item.Node, item.Text = written, written.Parent().ItemText(written)
			item.readMark(written.Parent())
			item.Node = n
		}
		item.Stale = item.Mark == mark && mark != ""
		items = append(items, item)
	}
	return items
}

// decodeItem returns the constraint that an item stands for, or nil if Kubernetes would refuse it.
func (t *Template) decodeItem(d *tree.Decoder, list ir.List, n tree.Node) *ir.Constraint {
	c := list.Blank()
	c.Origin = &ir.Origin{At: n.Span()}
	decoded, accepted := false, true
	switch list {
	case ir.RequiredNodeAffinity:
		var term corev1.NodeSelectorTerm
		decoded = tree.Decode(d, n, "a node term", &term)
		c.Selector, accepted = selector.FromNodeTerm(term)
	case ir.PreferredNodeAffinity:
		var term corev1.PreferredSchedulingTerm
		decoded = tree.Decode(d, n, "a preferred node term", &term)
		c.Weight = term.Weight
		c.Selector, accepted = selector.FromNodeTerm(term.Preference)
		addNodeTermSpans(c.Origin, n.Get("preference"))
	case ir.RequiredPodAffinity, ir.RequiredPodAntiAffinity:
		var term corev1.PodAffinityTerm
		decoded = tree.Decode(d, n, "a pod term", &term)
		t.unmerge(n, term.LabelSelector)
		accepted = c.ReadPodTerm(&term)
	case ir.PreferredPodAffinity, ir.PreferredPodAntiAffinity:
		var term corev1.WeightedPodAffinityTerm
		decoded = tree.Decode(d, n, "a preferred pod term", &term)
		n = n.Get("podAffinityTerm")
		t.unmerge(n, term.PodAffinityTerm.LabelSelector)
		c.Weight = term.Weight
		accepted = c.ReadPodTerm(&term.PodAffinityTerm)
	case ir.Tolerations:
		c.Toleration = &corev1.Toleration{}
		decoded = tree.Decode(d, n, "a toleration", c.Toleration)
	case ir.SpreadConstraints:
		var spread corev1.TopologySpreadConstraint
		decoded = tree.Decode(d, n, "a spread constraint", &spread)
		t.unmerge(n, spread.LabelSelector)
		accepted = c.ReadSpread(&spread)
		if t.fillsSpread(n) {
			c.Selector = t.withSelf(c.Selector, spread.LabelSelector == nil)
		}
	}
	if !decoded || !accepted || n.Kind() == tree.Null {
		return nil
	}
	if labels := n.Get("labelSelector", "matchLabels"); len(t.Relabels) > 0 && labels.Kind() == tree.Map {
		c.Relabelled = t.IsRelabelled(new(Reader).Labels(labels))
	}
	addLabelSpans(c.Origin, c.TopologyKey, n.Get("topologyKey"))
	return &c
}

// unmerge takes out of a selector what the API server merged into it.
func (t *Template) unmerge(term tree.Node, s *metav1.LabelSelector) {
	for _, i := range slices.Backward(t.mergedExpressions(term)) {
		s.MatchExpressions = slices.Delete(s.MatchExpressions, i, i+1)
	}
}

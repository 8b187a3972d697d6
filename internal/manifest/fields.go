package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Item is one item of a placement list.
type Item struct {
	Node tree.Node
	Mark Mark
	// Stale is set on what the compile at hand wrote earlier, and now replaces.
	Stale bool
	// Constraint is nil in a stale item, and in one that Kubernetes would refuse.
	Constraint *ir.Constraint

	// Of a required node term:
	Expressions []Item
	ByHand      selector.Set // what it says without any owner's expressions
	Heir        Mark         // the other owner who takes over a term that is stale but for that owner's expressions
}

// ReadFields fills t.Items and t.Constraints. Items that bear the mark are stale, unless the mark is empty.
func (r *Reader) ReadFields(t *Template, mark Mark) {
	if n := r.Child(t.Spec, "nodeSelector", tree.Map); n.Len() > 0 {
		t.Constraints = append(t.Constraints, &ir.Constraint{
			Origin: &ir.Origin{At: t.Spec.Key("nodeSelector").Span()}, Selector: selector.Set{r.Labels(n).Term()},
		})
	}
	affinity := r.Child(t.Spec, "affinity", tree.Map)
	for list := range ir.Lists {
		parent, path := t.Spec, list.Path()
		if len(path) > 1 {
			if parent, path = affinity, path[1:]; !affinity.Exists() {
				continue
			}
		}
		for _, key := range path[:len(path)-1] {
			parent = r.Child(parent, key, tree.Map)
		}
		name := path[len(path)-1]
		t.Items[list] = readItems(r.Child(parent, name, tree.List), mark)
		if list == ir.RequiredNodeAffinity {
			r.readNodeTerms(t, parent.Key(name), mark)
			continue
		}
		for i := range t.Items[list] {
			if item := &t.Items[list][i]; !item.Stale {
				if item.Constraint = r.constraint(t, list, item.Node); item.Constraint != nil {
					t.Constraints = append(t.Constraints, item.Constraint)
				}
			}
		}
	}
}

func readItems(list tree.Node, mark Mark) (items []Item) {
	for _, n := range list.Items() {
		own := ParseMark(list.Comment(n))
		items = append(items, Item{Node: n, Mark: own, Stale: own == mark && mark != ""})
	}
	return items
}

func (r *Reader) constraint(t *Template, list ir.List, n tree.Node) *ir.Constraint {
	c := list.Blank()
	c.Origin = &ir.Origin{At: n.Span()}
	ok := false
	switch list {
	case ir.PreferredNodeAffinity:
		var term corev1.PreferredSchedulingTerm
		if tree.Decode(&r.Decoder, n, "a preferred node term", &term) {
			c.Weight = term.Weight
			c.Selector, ok = selector.FromNodeTerm(term.Preference)
		}
	case ir.Tolerations:
		c.Toleration = &corev1.Toleration{}
		ok = tree.Decode(&r.Decoder, n, "a toleration", c.Toleration)
	case ir.SpreadConstraints:
		var spread corev1.TopologySpreadConstraint
		ok = tree.Decode(&r.Decoder, n, "a spread constraint", &spread)
		t.unmerge(n, spread.LabelSelector)
		ok = c.ReadSpread(&spread) && ok
	default:
		var weighted corev1.WeightedPodAffinityTerm
		if c.Preferred {
			ok, n = tree.Decode(&r.Decoder, n, "a preferred pod term", &weighted), n.Get("podAffinityTerm")
		} else {
			ok = tree.Decode(&r.Decoder, n, "a pod term", &weighted.PodAffinityTerm)
		}
		t.unmerge(n, weighted.PodAffinityTerm.LabelSelector)
		c.Weight, ok = weighted.Weight, c.ReadPodTerm(&weighted.PodAffinityTerm) && ok
	}
	if !ok || n.Kind() == tree.Null {
		return nil
	}
	return &c
}

// unmerge takes out of a selector what the API server merged into it.
func (t *Template) unmerge(term tree.Node, s *metav1.LabelSelector) {
	for _, i := range slices.Backward(t.mergedExpressions(term)) {
		s.MatchExpressions = slices.Delete(s.MatchExpressions, i, i+1)
	}
}

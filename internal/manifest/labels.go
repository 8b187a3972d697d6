package manifest

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func (r *Reader) Labels(n tree.Node) selector.Labels {
	if !n.Exists() {
		return nil
	}
	labels := make(selector.Labels, 0, n.Len())
	for key, value := range n.Entries() {
		if value.Kind() != tree.String {
			r.Expect(value, "the label "+key.Text(), tree.String)
		}
		r.expectRendered(value.Text(), value)
		labels = append(labels, selector.Label{Key: key.Text(), Value: value.Str()})
	}
	labels.Sort()
	for i := 1; i < len(labels); i++ {
		if labels[i].Key == labels[i-1].Key {
			r.ExpectOnce(n, labels[i].Key)
			break
		}
	}
	return labels
}

func (r *Reader) readPodLabels(t *Template) {
	path := t.Layout.Labels
	labels := r.mapping(t.anchor(path), path.Keys)
	t.Labels = r.Labels(labels)
	if len(t.Labels) == 0 && !t.Kind.Custom {
		r.suspectKeys(t.Object.Node, t.Parent, t.Node, t.Node.Get("metadata"))
	}
	for _, label := range t.Labels {
		if !strings.ContainsFunc(label.Key, beyondASCII) && !strings.ContainsFunc(label.Value, beyondASCII) {
			continue
		}
		if key, value := labels.Entry(label.Key); !r.suspectText(key, "label") {
			r.suspectText(value, "label")
		}
	}
	t.IsPatch = t.Object.APIVersion == "apps/v1" && len(t.Labels) == 0 && t.Get(t.Layout.Selector).Kind() == tree.Null
}

func (t *Template) deriveLabels() {
	add := func(key, value string) {
		if value != "" {
			t.Labels = append(t.Labels, selector.Label{Key: key, Value: value}).Sort()
		}
	}
	for i, label := range t.Layout.DerivedLabels {
		value := t.Get(label.From).Str()
		add(label.Key, value)
		if i == 0 {
			t.Self = selector.Term{selector.In(label.Key, value)}
		}
	}
	t.Role = t.Get(t.Layout.Roles).Str()
	for role := range strings.SplitSeq(t.Role, ",") {
		add("role", role)
	}
	if t.Role != "" && t.Part != "" && t.Part != t.Role {
		t.Part += " as " + t.Role
	}
}

// self returns what selects the workload's own pods.
func (r *Reader) self(t *Template) selector.Term {
	labels := t.Labels
	if t.hasGeneratedSelector() { // the labels that go with it will be made anew
		labels = xslices.Filter(labels, func(l selector.Label) bool { return !t.Kind.Adds(l.Key) })
	} else if term := r.ownSelector(t); len(term) > 0 {
		return term
	}
	switch {
	case len(labels) > 0:
		return labels.Term()
	case t.Kind.GeneratesSelector && t.Object.Name != "":
		return selector.Term{selector.In(kube.JobNameLabel, t.Name)}
	}
	return nil
}

// hasGeneratedSelector reports whether t is a Job from a cluster, whose selector holds its old uid.
func (t *Template) hasGeneratedSelector() bool {
	return t.Kind.GeneratesSelector && t.Object.Fetched() && !t.Parent.Get("manualSelector").True()
}

func (r *Reader) ownSelector(t *Template) selector.Term {
	n := t.Get(t.Layout.Selector) // of two, kubectl takes the last
	if t.Layout.Unproven && !n.Get("matchLabels").Exists() {
		return nil // at a path that the user added, it may be anything
	}
	if !r.Expect(n, "selector", tree.Map) {
		return nil
	}
	if t.Kind.PlainSelector {
		return r.Labels(n).Term()
	}
	if !n.Get("matchExpressions").Exists() {
		return r.Labels(r.Child(n, "matchLabels", tree.Map)).Term()
	}
	var s metav1.LabelSelector
	tree.Decode(&r.Decoder, n, "selector", &s)
	if set, _ := selector.FromLabelSelector(&s); len(set) == 1 {
		return set[0]
	}
	return nil
}

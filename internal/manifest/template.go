package manifest

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Template is a workload together with its nodes. The Workload outlives the document; the rest does not.
type Template struct {
	*ir.Workload
	Object *Object
	Parent tree.Node // the mapping that holds the template, with its replicas and selector
	Node   tree.Node
	Spec   tree.Node
	Items  [ir.Lists][]Item // filled by ReadFields

	steps []step
}

// Patch returns the patch for the template's pod spec.
func (t *Template) Patch() *edit.Patch {
	p := t.Object.Patch
	for _, s := range t.steps {
		if s.key == "" {
			p = p.Index(s.index)
		} else {
			p = p.Key(s.key)
		}
	}
	return p.Key("spec")
}

func (r *Reader) template(o *Object, kind *ir.Kind, at place) {
	w := &ir.Workload{
		Kind: kind, Name: o.Name, Part: at.part, Namespace: cmp.Or(o.Namespace, r.Namespace), Replicas: replicas(kind, at.parent),
	}
	name := o.Node.Get("metadata", "name")
	if !name.Exists() {
		name, w.Name = o.Node.Key("kind"), o.Node.Get("metadata", "generateName").Str()
	}
	w.At = name.Span()
	t := &Template{Workload: w, Object: o, Parent: at.parent, Node: at.node, Spec: r.Child(at.node, "spec", tree.Map), steps: at.steps}
	w.Labels = r.Labels(r.Child(r.Child(at.node, "metadata", tree.Map), "labels", tree.Map))
	if len(w.Labels) == 0 && !kind.Custom {
		r.suspectKeys(o.Node, at.parent, at.node, at.node.Get("metadata"))
	}
	for _, label := range w.Labels {
		if !isASCII(label.Key) || !isASCII(label.Value) {
			key, value := at.node.Get("metadata", "labels").Entry(label.Key)
			_ = r.suspectText(key, "label") || r.suspectText(value, "label")
		}
	}
	w.IsPatch = o.APIVersion == "apps/v1" && len(w.Labels) == 0 && at.parent.Get("selector").Kind() == tree.Null
	if !at.node.Exists() && !w.IsPatch || at.parent.Get("workloadRef").Exists() {
		return
	}
	if strings.Contains(w.Name, "{{") && tree.LooksLikeHelm(w.Name) {
		r.Faults = append(r.Faults, tree.Unrendered(w.At))
	}
	w.NodeName = t.Spec.Get("nodeName").Str()
	w.Self = r.self(t)
	if kind.Name == "Deployment" && !kind.Custom {
		w.Rollout = rollout(o.APIVersion, at.parent.Get("strategy"))
	}
	o.Templates = append(o.Templates, t)
}

// Labels reads a mapping of labels.
func (r *Reader) Labels(n tree.Node) selector.Labels {
	if !n.Exists() {
		return nil
	}
	labels := make(selector.Labels, 0, n.Len())
	for key, value := range n.Entries() {
		if value.Kind() != tree.String {
			r.Expect(value, "the label "+key.Text(), tree.String)
		} else if strings.Contains(value.Text(), "{{") && tree.LooksLikeHelm(value.Text()) {
			r.Faults = append(r.Faults, tree.Unrendered(value.Span()))
		}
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

// self returns what selects the workload's own pods.
func (r *Reader) self(t *Template) selector.Term {
	labels := t.Labels
	if t.generatesSelector() { // those labels will be made anew
		labels = slices.DeleteFunc(slices.Clone(labels), func(l selector.Label) bool { return slices.Contains(jobStamps, l.Key) })
	} else if term := r.ownSelector(t); len(term) > 0 {
		return term
	}
	switch {
	case len(labels) > 0:
		return labels.Term()
	case t.Kind.Name == "Job" && !t.Kind.Custom && t.Object.Name != "":
		return selector.Term{selector.In("job-name", t.Name)}
	}
	return nil
}

// generatesSelector reports whether t is a Job from a cluster, whose selector holds its old uid.
func (t *Template) generatesSelector() bool {
	return t.Kind.Name == "Job" && !t.Kind.Custom && t.Object.Fetched() && !t.Parent.Get("manualSelector").True()
}

func (r *Reader) ownSelector(t *Template) selector.Term {
	if t.Kind.Groups == nil && !t.Parent.Get("selector", "matchLabels").Exists() {
		return nil // in a kind that the user added, it may be anything
	}
	n := t.Parent.Get("selector") // of two, kubectl takes the last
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

// replicas returns how many pods run at once. A count that is still a placeholder is taken for 1.
func replicas(kind *ir.Kind, parent tree.Node) int {
	count, ok := parent.Get("replicas").Int()
	if !ok && kind.RunsToCompletion {
		count, ok = parent.Get("parallelism").Int()
		if completions, limited := parent.Get("completions").Int(); limited {
			count = min(count, completions)
		}
	}
	if !ok {
		return 1
	}
	return int(min(max(count, 0), ir.Cap))
}

var defaultRollout = ir.Rollout{MaxSurge: intstr.FromString("25%"), MaxUnavailable: intstr.FromString("25%")}

func rollout(apiVersion string, strategy tree.Node) *ir.Rollout {
	if strategy.Get("type").Text() == "Recreate" {
		return nil
	}
	bounds := strategy.Get("rollingUpdate")
	if !bounds.Exists() && apiVersion != "extensions/v1beta1" {
		return &defaultRollout
	}
	r := defaultRollout
	if apiVersion == "extensions/v1beta1" {
		r = ir.Rollout{MaxSurge: intstr.FromInt32(1), MaxUnavailable: intstr.FromInt32(1)}
	}
	if text := bounds.Get("maxSurge").Str(); text != "" {
		r.MaxSurge = intstr.Parse(text)
	}
	if text := bounds.Get("maxUnavailable").Str(); text != "" {
		r.MaxUnavailable = intstr.Parse(text)
	}
	return &r
}

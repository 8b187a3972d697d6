package manifest

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Template is a workload together with its nodes. The Workload outlives the document; the rest does not.
type Template struct {
	*ir.Workload
	Target kube.Target // the cluster that it is meant for
	Object *Object
	Parent tree.Node   // the mapping that holds the site
	Node   tree.Node   // the site
	Spec   tree.Node   // the mapping that holds the placement fields
	Patch  *edit.Patch // for Spec
	Only   *ListPlace  // the one list that it has, if it stands for a part of a kustomize patch

	// Filled by ReadFields.
	Items         [ir.Lists][]Item
	Defaults      []Default        // that lie in a slot or come from a base; see inherit.go
	KeepsDefaults [ir.Lists]bool   // the list lies in a slot that is empty, or that a compile has filled
	Displacing    [][]string       // the slots that are the user's, and must stay even if empty, or their defaults would come back
	LostTerms     []*ir.Constraint // required node terms of which the operator keeps only the first

	item, linked tree.Node      // see kube.Anchor
	above        tree.Node      // the last node that is there on the way to Spec
	missing      []string       // the keys from that to the site
	overridden   [ir.Lists]bool // the list stands under the layout's Override
	base         *Template      // in the linked object
	isFixed      bool           // the rules are not for it
}

func (t *Template) Get(path kube.Path) tree.Node { return t.anchor(path).Get(path.Keys...) }

func (t *Template) anchor(path kube.Path) tree.Node {
	switch path.From {
	case kube.Nowhere:
	case kube.AtSite:
		return t.Node
	case kube.AtParent:
		return t.Parent
	case kube.AtItem:
		return t.item
	case kube.AtObject:
		return t.Object.Node
	case kube.AtLinked:
		return t.linked
	}
	return tree.Node{}
}

// SpecPath returns the steps to Spec, which need not be there, from a node above it.
func (t *Template) SpecPath(from tree.Node) []tree.Step {
	start, _ := from.Path()
	steps, _ := t.above.Path()
	return slices.Concat(steps[min(len(start), len(steps)):], tree.Keys(t.missing...), tree.Keys(t.Layout.Placement.Keys...))
}

func (t *Template) ListPatch(list ir.List) *edit.Patch {
	field, rest := t.ListPath(list)
	return t.Patch.Key(field...).Key(rest...)
}

// ListPlace is where a list stands in a template's Spec.
type ListPlace struct {
	List     ir.List
	Keys     []string
	Restated []*ir.Constraint // the defaults that it must hold
	OneTerm  bool             // see KeepsOneTerm
}

// ListPath is List.Path for this template.
func (t *Template) ListPath(list ir.List) (field, rest []string) {
	switch {
	case t.Only == nil && t.overridden[list]:
		field, rest = list.Path(kube.PodTemplate)
		return slices.Concat(t.Layout.Override, field), rest
	case t.Only == nil:
		return list.Path(t.Layout)
	case t.Only.List == list:
		return t.Only.Keys, nil
	}
	return nil, nil
}

func (t *Template) HasList(list ir.List) bool {
	field, rest := t.ListPath(list)
	return field != nil && t.Spec.Get(field...).Get(rest...).Kind() == tree.List
}

// SetsPlacement reports whether the template has a field that holds a list of constraints, even an empty one.
func (t *Template) SetsPlacement() bool {
	for list := range ir.Lists {
		if field, _ := t.ListPath(list); field != nil && t.Spec.Get(field[0]).Exists() {
			return true
		}
	}
	return false
}

func (f siteFinder) readWorkload(at cursor) {
	o, layout := f.object, f.Layout
	w := &ir.Workload{Kind: f.kind, Layout: layout, Platform: layout.Platform, Name: o.Name, Part: at.part}
	t := f.TemplatesIn.New()
	t.Workload, t.Object, t.Parent, t.Node = w, o, at.parent, at.node
	t.item, t.linked, t.above, t.missing = at.item, f.linked, at.above, at.missing
	if f.When.IsSet() && !f.When.IsTrue(t.Get) || layout.Unproven && !f.expectPodTemplate(at.node) {
		return
	}
	if f.Part != "" {
		w.Part = strings.TrimSpace(f.Part + " " + at.part)
	}
	t.Spec = f.mapping(at.node, layout.Placement.Keys)
	t.Patch = at.patch.Key(layout.Placement.Keys...)
	isOperated := f.kind.Operator != nil && !layout.Unproven
	w.Namespace = t.Get(layout.Namespace).Str()
	if layout.Namespace.From == kube.AtObject || isOperated {
		w.Namespace = cmp.Or(o.Namespace, f.Namespace)
	}
	if layout.Labels.IsSet() && !isOperated {
		f.readPodLabels(t)
	}
	if !at.node.Exists() && !w.IsPatch && !layout.Optional || at.parent.Get("workloadRef").Exists() {
		return
	}
	if layout.NoPods && slices.ContainsFunc(o.Templates, func(other *Template) bool { return other.Node == at.node }) { // an earlier site has it
		return
	}
	f.readName(t)
	if isOperated {
		f.readOperated(t, at)
	} else if layout.Labels.IsSet() {
		w.Self = f.self(t)
	}
	t.deriveLabels()
	t.readController()
	w.NodeName = t.Get(layout.PodSpec).Get("nodeName").Str()
	o.Templates = append(o.Templates, t)
}

// mapping follows keys, and reports each on the way that is not a mapping or is there twice.
func (r *Reader) mapping(n tree.Node, keys []string) tree.Node {
	for _, key := range keys {
		n = r.Child(n, key, tree.Map)
	}
	return n
}

func (r *Reader) readName(t *Template) {
	if key := t.Layout.NameKey; key.IsSet() {
		last := len(key.Keys) - 1
		t.At = t.anchor(key).Get(key.Keys[:last]...).Key(key.Keys[last]).Span()
		t.Name = cmp.Or(t.Name, t.Get(t.Layout.DerivedLabels[0].From).Str())
		return
	}
	name := t.Object.Node.Get("metadata", "name")
	if !name.Exists() {
		name = t.Object.Node.Key("kind")
		t.Name = t.Object.Node.Get("metadata", "generateName").Str()
	}
	t.At = name.Span()
	r.expectRendered(t.Name, name)
}

// expectRendered reports a node whose text holds an action of a Helm template.
func (r *Reader) expectRendered(text string, at tree.Node) {
	if strings.Contains(text, "{{") && tree.LooksLikeHelm(text) {
		r.Faults = append(r.Faults, tree.Unrendered(at.Span()))
	}
}

// readController reads how many pods there are, how they are numbered and how they are updated.
func (t *Template) readController() {
	t.Replicas = t.Layout.Replicas.Number(t.Get)
	if t.Kind.Numbered {
		start, _ := t.Parent.Get("ordinals", "start").Int()
		t.Ordinals = &kube.Ordinals{Start: int(start), InOrder: t.Parent.Get("podManagementPolicy").Text() != "Parallel"}
	} else if t.Kind.RunsToCompletion && t.Parent.Get("completionMode").Text() == "Indexed" {
		t.Ordinals = &kube.Ordinals{}
	}
	if t.Kind.RollingUpdate {
		t.RollingUpdate = RollingUpdate(t.Object.APIVersion, t.Parent.Get("strategy"))
	}
}

// The bounds of a Deployment that sets none, now and in its first version.
var (
	defaultUpdate = &kube.RollingUpdate{MaxSurge: intstr.FromString("25%"), MaxUnavailable: intstr.FromString("25%")}
	betaUpdate    = &kube.RollingUpdate{MaxSurge: intstr.FromInt32(1), MaxUnavailable: intstr.FromInt32(1)}
)

// RollingUpdate reads a Deployment's strategy. It is nil for Recreate. The caller must not change the result.
func RollingUpdate(apiVersion string, strategy tree.Node) *kube.RollingUpdate {
	if strategy.Get("type").Text() == "Recreate" {
		return nil
	}
	byDefault := defaultUpdate
	if apiVersion == "extensions/v1beta1" {
		byDefault = betaUpdate
	}
	given := strategy.Get("rollingUpdate")
	if !given.Exists() {
		return byDefault
	}
	bound := func(key string, byDefault intstr.IntOrString) intstr.IntOrString {
		if text := given.Get(key).Str(); text != "" {
			return intstr.Parse(text)
		}
		return byDefault
	}
	return &kube.RollingUpdate{MaxSurge: bound("maxSurge", byDefault.MaxSurge), MaxUnavailable: bound("maxUnavailable", byDefault.MaxUnavailable)}
}

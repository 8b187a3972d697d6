package lint

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// checkOperated looks, on the way to an operator's placement, for fields that stand where Kubernetes or another
// operator would have them.
func checkOperated(f *fields) {
	t := f.template
	if t.Layout.Fields == nil {
		return
	}
	way := t.Layout.Placement.Keys
	for depth := range len(way) + 1 {
		for field, standard := range kube.PodSpecFields {
			name := standard[len(standard)-1]
			for _, keys := range [][]string{{name}, {"affinity", name}} {
				isWalked := depth == len(way) && (slices.Equal(keys, t.Layout.Fields[field]) || len(keys) > 1 && hasStandardAffinity(t.Layout))
				if key, value := t.Node.Get(way[:depth]...).Get(keys[:len(keys)-1]...).Entry(name); value.Kind() != tree.Null && !isWalked {
					f.reportForeign(key, t.Layout.Fields[field], way[depth:])
				}
			}
		}
	}
	known := slices.Concat(podSpec.names(), affinity.names())
	for _, keys := range t.Layout.Fields {
		for depth, name := range keys {
			if depth > 0 && keys[depth-1] == "affinity" && hasStandardAffinity(t.Layout) { // the walk has been there
				break
			}
			for key := range t.Spec.Get(keys[:depth]...).Entries() {
				if _, near := spell.Within(2, key.Text(), name); near && key.Text() != name && !slices.Contains(known, key.Text()) && len(name) > len("spec") {
					f.log.Found.Add(tree.UnknownField(key, t.Kind.Name, nil).WithHelp("did you mean %s?", name))
				}
			}
		}
	}
}

func hasStandardAffinity(layout *kube.Layout) bool {
	return slices.Equal(layout.Fields[kube.PodAntiAffinity], kube.PodSpecFields[kube.PodAntiAffinity])
}

// reportForeign takes the keys of the field's right place, if it has one, and those that lead to the placement.
func (f *fields) reportForeign(key tree.Node, home, way []string) {
	kind := f.template.Kind
	d := code.MisplacedField.Error(key.Span(), "%s reads no %s here in a %s", kind.Operator.Name, key.Text(), kind.Name)
	if home == nil {
		f.log.Found.Add(d.WithHelp(`it has no such field: say it as node affinity, as a rule with "@" does`))
		return
	}
	f.log.Found.Add(d.WithHelp("move it to %s", strings.Join(slices.Concat(way, home), ".")))
}

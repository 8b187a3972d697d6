package lint

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

var misplacedFieldCheck = Check{Codes: []code.Code{code.MisplacedField, code.UnknownField}, Fields: checkKeys}

const putUnder = "put it, and what goes with it, under %s"

// checkKeys gives one finding to the stray keys of a mapping that all belong in one place.
func checkKeys(f *fields) {
	switch t := f.template; {
	case f.isValues():
	case t.Kind.Operator != nil && !t.Layout.Unproven:
		checkOperated(f)
	default:
		checkSurroundings(f)
	}
	for _, m := range f.unsound {
		reported := map[string]bool{}
		for _, key := range m.strays {
			if destination, d := explainStray(m, key); !reported[destination] && (destination != "" || !f.isBlock) {
				reported[destination] = true
				if feature, lacks := f.target.Version.FirstLacking(meantBy(m, key)); lacks {
					d = d.WithHelp("remove it: the field that it stands for needs Kubernetes %s", feature.Works)
				}
				f.log.Found.Add(d)
			}
		}
	}
}

// meantBy returns a test for the feature that a stray key of a mapping misspells or misplaces.
func meantBy(m *mapping, key tree.Node) func(kube.Feature) bool {
	meant, near := spell.Nearest(key.Text(), m.shape.names()...)
	if !near {
		meant = key.Text()
	}
	return func(f kube.Feature) bool {
		return f.Field == meant && f.InSpread == m.inside("topologySpreadConstraints")
	}
}

// explainStray also returns the path, from m, that the key belongs at or under, or "" if that is not known.
func explainStray(m *mapping, key tree.Node) (string, diag.Diagnostic) {
	name, s := key.Text(), m.shape
	misplaced := code.MisplacedField.Error(key.Span(), "%s does not belong directly in %s", name, s.name)
	for inner := m; inner.parent != nil; inner = inner.parent {
		if outer := inner.parent.shape; outer.field(name) != nil {
			return "../" + name, misplaced.WithHelp("move %s out to %s, beside %s", name, outer.name, inner.name)
		}
	}
	homes := s.homes(name)
	meant, near := spell.Nearest(name, s.names()...)
	switch {
	case len(homes) > 0:
		return strings.Join(homes, " ") + "/", misplaced.WithHelp(putUnder, spell.List(homes, "or"))
	case m.inside(required) && slices.Contains([]string{"weight", "podAffinityTerm", "preference"}, name):
		return "../" + preferred + "/", code.MisplacedField.Error(key.Span(), "%s belongs to a preferred term, and this one is required", name).
			WithHelp("move the term to %s, or write it with no weight and nothing around it", preferred)
	case s == &weightedNodeTerm && name == "nodeSelectorTerms":
		return name, misplaced.WithHelp("a preferred term has a weight and one preference, which holds the matchExpressions")
	case name == "requiredDuringSchedulingRequiredDuringExecution" && s.field(required) != nil:
		return name, code.UnknownField.Error(key.Span(), "Kubernetes has no %s: it never evicts a pod for its affinity", name).
			WithHelp("use %s", required)
	case s == &labelSelector && !near:
		return "matchLabels/*", tree.UnknownField(key, s.name, nil).WithHelp("labels go under matchLabels, and expressions under matchExpressions")
	}
	if !near {
		meant = ""
	}
	return meant, tree.UnknownField(key, s.name, s.names())
}

// checkSurroundings looks for placement fields above and below the pod spec.
func checkSurroundings(f *fields) {
	t := f.template
	if path := t.Kind.Sites[0].Path; !t.Kind.Custom && path != "" { // a custom resource may have such fields of its own
		keys := strings.Split(path, ".")
		for i := range keys {
			n := t.Object.Node.Get(keys[:i]...)
			f.expectNoPlacement(n, cmp.Or(strings.Join(keys[:i], "."), t.Kind.Name))
			f.expectNoPlacement(n.Get("metadata"), "metadata")
		}
		f.expectNoPlacement(t.Parent.Get("strategy"), "strategy")
		f.expectNoPlacement(t.Parent.Get("updateStrategy"), "updateStrategy")
	}
	f.expectNoPlacement(t.Node, "the pod, outside its spec")
	f.expectNoPlacement(t.Node.Get("metadata"), "metadata")
	for key, value := range t.Spec.Entries() {
		switch key.Text() {
		case "containers", "initContainers":
			for _, container := range value.Items() {
				f.expectNoPlacement(container, "a container")
				f.expectNoPlacement(container.Get("resources"), "a container's resources")
			}
		case "volumes":
			for _, volume := range value.Items() {
				f.expectNoPlacement(volume, "a volume")
			}
		case "securityContext":
			f.expectNoPlacement(value, "securityContext")
		case "affinity", "nodeSelector", "tolerations", "topologySpreadConstraints": // the walk has been there
		case "serviceAccountName", "restartPolicy", "imagePullSecrets", "terminationGracePeriodSeconds", "priorityClassName",
			"dnsPolicy", "hostNetwork": // the usual ones need no search
		default:
			checkPodField(f, key)
		}
	}
}

// expectNoPlacement reports the placement fields of a mapping that can have none.
func (f *fields) expectNoPlacement(n tree.Node, in string) {
	for key := range n.Entries() {
		home := key.Text()
		if affinity.field(home) != nil {
			home = "affinity." + home
		} else if podSpec.field(home) == nil {
			continue
		}
		f.log.Found.Add(code.MisplacedField.Error(key.Span(), "%s does not belong in %s, where Kubernetes refuses or drops it", key.Text(), in).
			WithHelp("move it to %s, in the pod spec that holds the containers", specPath(f.template.Kind.Sites)+home))
	}
}

func specPath(sites []kube.Site) string {
	if len(sites) > 1 {
		return "the template's spec."
	}
	return strings.TrimPrefix(sites[0].Path+".spec.", ".")
}

// checkPodField reports a key of the pod spec that belongs inside a placement field, or is a typo for one.
// Any other is left alone: it may be newer than this program.
func checkPodField(f *fields, key tree.Node) {
	name := key.Text()
	if homes := podSpec.homes(name); len(homes) > 0 {
		f.log.Found.Add(code.MisplacedField.Error(key.Span(), "%s does not belong directly in the pod spec", name).WithHelp(putUnder, spell.List(homes, "or")))
		return
	}
	meant, near := spell.Nearest(name, append(podSpec.names(), "nodeName")...)
	if inner, ok := spell.Nearest(name, affinity.names()...); !near && ok {
		meant, near = inner+", under affinity", true
	}
	if !near && (name == "antiAffinity" || name == "nodeAntiAffinity") {
		meant, near = "podAntiAffinity, or nodeAffinity with NotIn, under affinity", true
	}
	if near && !slices.Contains(tree.FieldNames[corev1.PodSpec](), name) {
		f.log.Found.Add(tree.UnknownField(key, podSpec.name, nil).WithHelp("did you mean %s?", meant))
	}
}

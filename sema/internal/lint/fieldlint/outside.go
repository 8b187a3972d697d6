package fieldlint

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// surroundings looks for placement fields above and below the pod spec.
func (l *linter) surroundings() {
	t := l.template
	if path := t.Kind.Sites[0].Path; !t.Kind.Custom && path != "" { // a custom resource may have such fields of its own
		n, end := t.Object.Node, 0
		for key := range strings.SplitSeq(path, ".") {
			name := t.Kind.Name
			if end > 0 {
				name = path[:end-1]
			}
			l.foreign(n, name)
			l.foreign(n.Get("metadata"), "metadata")
			n, end = n.Get(key), end+len(key)+1
		}
		l.foreign(t.Parent.Get("strategy"), "strategy")
		l.foreign(t.Parent.Get("updateStrategy"), "updateStrategy")
	}
	l.foreign(t.Node, "the pod, outside its spec")
	l.foreign(t.Node.Get("metadata"), "metadata")
	for key, value := range t.Spec.Entries() {
		switch key.Text() {
		case "containers", "initContainers":
			for _, container := range value.Items() {
				l.foreign(container, "a container")
				l.foreign(container.Get("resources"), "a container's resources")
			}
		case "volumes":
			for _, volume := range value.Items() {
				l.foreign(volume, "a volume")
			}
		case "securityContext":
			l.foreign(value, "securityContext")
		}
	}
}

// foreign reports the placement fields of a mapping that can have none.
func (l *linter) foreign(n tree.Node, in string) {
	for key := range n.Entries() {
		home := key.Text()
		if affinity.field(home) != nil {
			home = "affinity." + home
		} else if podSpec.field(home) == nil {
			continue
		}
		l.found.Add(code.MisplacedField.Error(key.Span(), "%s does not belong in %s, where Kubernetes refuses or drops it", key.Text(), in).
			WithHelp("move it to %s, in the pod spec that holds the containers", l.specPath()+home))
	}
}

func (l *linter) specPath() string {
	switch paths := l.template.Kind.Sites; {
	case len(paths) > 1:
		return "the template's spec."
	case paths[0].Path == "":
		return "spec."
	default:
		return paths[0].Path + ".spec."
	}
}

// otherPodField reports a key of the pod spec that belongs inside a placement field, or is a slip for one.
// Any other is left alone: it may be newer than this program.
func (l *linter) otherPodField(key tree.Node) {
	name := key.Text()
	switch name {
	case "containers", "initContainers", "volumes", "serviceAccountName", "securityContext", "restartPolicy", "imagePullSecrets",
		"terminationGracePeriodSeconds", "priorityClassName", "dnsPolicy", "hostNetwork":
		return // the usual ones need no search
	}
	if homes := podSpec.homes(name); homes != nil {
		l.found.Add(code.MisplacedField.Error(key.Span(), "%s does not belong directly in the pod spec", name).WithHelp("%s", under(homes)))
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
		l.found.Add(tree.UnknownField(key, podSpec.name, nil).WithHelp("did you mean %s?", meant))
	}
}

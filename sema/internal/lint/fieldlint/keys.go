package fieldlint

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// role is what a pod spec uses a key for.
type role uint8

const (
	label role = iota
	topology
	taint // the empty key stands for every taint
)

// rkeControlPlane looks like a slip, but is what Rancher's RKE calls the role.
const rkeControlPlane = "node-role.kubernetes.io/controlplane"

// nodeKey is one mention of a node's label or taint.
type nodeKey struct {
	node    tree.Node
	role    role
	written bool // by a compile
}

func (l *linter) use(key tree.Node, as role) {
	l.keys = append(l.keys, nodeKey{key, as, l.written})
}

// nodeKeys reports retired and misspelled keys, unless the right one is given as well.
func (l *linter) nodeKeys() {
	for _, k := range l.keys {
		if found, right := k.lint(); right != "" && !k.written && !l.gives(right, k.role) {
			l.advise(found)
		}
	}
}

func (l *linter) gives(key string, as role) bool {
	return slices.ContainsFunc(l.keys, func(k nodeKey) bool {
		return k.role == as && (k.node.Str() == key || as == taint && k.node.Str() == "")
	})
}

// lint returns a finding and the key to use instead, which is empty if there is nothing to say.
func (k nodeKey) lint() (diag.Diagnostic, string) {
	key := k.node.Str()
	right, retired := kube.Successor(key)
	if !retired && key != rkeControlPlane {
		right, _ = kube.Meant(key)
	}
	switch {
	case k.role == topology && strings.EqualFold(key, "hostname"):
		return kube.Suspect(key, corev1.LabelHostname, k.node.Span()), corev1.LabelHostname
	case right == "" || k.role == taint && right != kube.ControlPlane: // no other well-known label is a taint too
		return diag.Diagnostic{}, ""
	case k.role == taint && retired:
		return code.RetiredKey.Warning(k.node.Span(), "the taint %s is retired: kubeadm has not set it since Kubernetes 1.25, so this does not open the control plane to the pod", key).
			WithHelp("tolerate %s as well, or remove this toleration", right), right
	case k.role == taint:
		return code.SuspectKey.Warning(k.node.Span(), "nodes are unlikely to have the taint %s", key).WithHelp("did you mean %s?", right), right
	}
	found, _ := kube.Lint(key, k.node.Span())
	if retired && key != kube.Master { // most clusters still set the beta labels
		found.Severity = diag.Note
	}
	return found, right
}

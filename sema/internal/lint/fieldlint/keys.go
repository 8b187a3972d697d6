package fieldlint

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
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
		if guess, ok := k.lint(); ok && !k.written && !l.gives(guess.Meant, k.role) {
			l.advice.Guess(guess)
		}
	}
}

func (l *linter) gives(key string, as role) bool {
	return slices.ContainsFunc(l.keys, func(k nodeKey) bool {
		return k.role == as && (k.node.Str() == key || as == taint && k.node.Str() == "")
	})
}

// lint returns a guess if the key is retired or looks misspelled.
func (k nodeKey) lint() (ir.Guess, bool) {
	key, at := k.node.Str(), k.node.Span()
	if k.role == topology && strings.EqualFold(key, "hostname") {
		return ir.GuessMisspelled(key, corev1.LabelHostname, at), true
	}
	guess, ok := ir.GuessNodeLabel(key, at)
	retired := guess.Kind == ir.RetiredLabel
	switch {
	case !ok || key == rkeControlPlane || k.role == taint && guess.Meant != kube.ControlPlane: // no other well-known label is a taint too
		return guess, false
	case k.role == taint && retired:
		guess.Diagnostic = code.RetiredKey.Warning(at, "the taint %s is retired: kubeadm has not set it since Kubernetes 1.25, so this does not open the control plane to the pod", key).
			WithHelp("tolerate %s as well, or remove this toleration", guess.Meant)
	case k.role == taint:
		guess.Diagnostic = code.SuspectKey.Warning(at, "nodes are unlikely to have the taint %s", key).WithHelp("did you mean %s?", guess.Meant)
	case retired && key != kube.Master: // most clusters still set the beta labels
		guess.Severity = diag.Note
	}
	return guess, true
}

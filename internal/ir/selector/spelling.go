package selector

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
)

// Spelling writes selectors in sclang, for messages and for imported rules.
type Spelling struct {
	NameKey string // the key that a bare name stands for
	Nodes   bool   // node, zone and region stand for their well-known labels
}

var shorthands = map[string]string{"node": corev1.LabelHostname, "zone": corev1.LabelTopologyZone, "region": corev1.LabelTopologyRegion}

// Shorthand returns the well-known node label that an unquoted word stands for.
func Shorthand(word string) (string, bool) {
	key, ok := shorthands[word]
	return key, ok
}

// NodeKey writes a node label's key as it stands after "per" or "@".
func NodeKey(key string) string {
	for word, label := range shorthands {
		switch key {
		case label:
			return word
		case word:
			return `"` + key + `"`
		}
	}
	return key
}

func (sp Spelling) Set(s Set) string {
	return cmp.Or(strings.Join(xslices.Map(s, sp.Term), ", "), "not *")
}

func (sp Spelling) Term(t Term) string {
	var parts []string
	for _, r := range t {
		r.expressions(func(op corev1.NodeSelectorOperator, values ...string) {
			parts = append(parts, sp.expression(r.Key, op, values, len(t) > 1))
		})
		if r.Key == sp.NameKey { // a bare name comes first
			parts = slices.Concat(parts[len(parts)-1:], parts[:len(parts)-1])
		}
	}
	return cmp.Or(strings.Join(parts, " and "), "*")
}

func (sp Spelling) expression(key string, op corev1.NodeSelectorOperator, values []string, joined bool) string {
	written := key
	if sp.Nodes {
		written = NodeKey(key)
	}
	switch op {
	case corev1.NodeSelectorOpExists:
		return written + ":*"
	case corev1.NodeSelectorOpDoesNotExist:
		return "not " + written + ":*"
	case corev1.NodeSelectorOpGt:
		return written + " > " + values[0]
	case corev1.NodeSelectorOpLt:
		return written + " < " + values[0]
	default: // In or NotIn
	}
	atoms := make([]string, len(values))
	for i, v := range values {
		switch {
		case strings.HasPrefix(key, "("):
			atoms[i] = strings.Trim(key, "()") + "(" + v + ")"
		case v == "":
			atoms[i] = written + `:""`
		case key == sp.NameKey && !sp.Nodes && readsAsName(v):
			atoms[i] = v
		default:
			atoms[i] = written + ":" + v
		}
	}
	text := strings.Join(atoms, ", ")
	if len(atoms) > 1 && (joined || op == corev1.NodeSelectorOpNotIn) {
		text = "(" + text + ")"
	}
	if op == corev1.NodeSelectorOpNotIn {
		return "not " + text
	}
	return text
}

// readsAsName is false for the keywords of a selector, and for a number, which could be taken for a weight.
func readsAsName(value string) bool {
	return !strings.EqualFold(value, "not") && !strings.EqualFold(value, "self") && strings.Trim(value, "0123456789") != ""
}

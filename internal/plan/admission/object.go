package admission

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Object is a LimitRange, a ResourceQuota, a PriorityClass or a RuntimeClass.
type Object struct {
	identity

	// One of these is set.
	limitRange    *limitRange
	quota         *resourceQuota
	priorityClass *priorityClass
	runtimeClass  *runtimeClass
}

type identity struct {
	kind, namespace, name string
	generatedAt           diag.Span // tells apart the objects whose name is only a prefix
}

// Read is false for an object of any other kind. The result holds no node of the tree.
func Read(d *tree.Decoder, o *manifest.Object, defaultNamespace string) (Object, bool) {
	read := Object{identity: identity{kind: o.Kind, name: o.Name}}
	if o.Name == "" {
		read.name, read.generatedAt = o.Node.Get("metadata", "generateName").Str(), o.Node.Span()
	}
	switch group := o.Group(); {
	case o.Kind == "LimitRange" && o.APIVersion == "v1":
		read.namespace, read.limitRange = cmp.Or(o.Namespace, defaultNamespace), readLimitRange(d, o.Node, read.name)
	case o.Kind == "ResourceQuota" && o.APIVersion == "v1":
		read.namespace, read.quota = cmp.Or(o.Namespace, defaultNamespace), readQuota(d, o.Node, read.name)
	case o.Kind == "PriorityClass" && group == "scheduling.k8s.io":
		read.priorityClass = readPriorityClass(d, o.Node, read.name)
	case o.Kind == "RuntimeClass" && group == "node.k8s.io":
		read.runtimeClass = readRuntimeClass(d, o.Node)
	default:
		return Object{}, false
	}
	return read, true
}

// readWord reads a field that takes one of a few words. A missing one is reported at its parent.
func readWord[T ~string](d *tree.Decoder, n, parent tree.Node, name string, words ...T) T {
	if n.Kind() != tree.Null && !d.Expect(n, name, tree.String) {
		return ""
	}
	word := T(n.Str())
	if !slices.Contains(words, word) {
		d.Faults.Add(code.Refused.Error(cmp.Or(n.Span(), parent.Span()), "%s cannot be %s", name, spell.Quote(n.Str())).
			WithHelp("write %s", spell.List(xslices.Map(words, func(word T) string { return string(word) }), "or")))
		return ""
	}
	return word
}

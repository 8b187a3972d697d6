package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

var (
	placementKeys = []string{"affinity", "nodeSelector", "tolerations", "topologySpreadConstraints"}
	affinityKeys  = []string{"nodeAffinity", "podAffinity", "podAntiAffinity"}
)

func isPlacementKey(key string) bool { return slices.Contains(placementKeys, key) }

// mayPlace reports whether a text may hold a block or a declaration.
func mayPlace(text string) bool {
	return MayDeclare(text) || slices.ContainsFunc([]string{"finity", "oler", "pread", "odeSel"}, func(part string) bool { return strings.Contains(text, part) })
}

// Block is a mapping that is no workload, and has placement fields in Kubernetes' own shape, as Helm values do.
// Its template has only those fields: a chart may give the others a shape of its own.
type Block struct {
	*Template
	Strays []tree.Node // the keys under "affinity" that are misspelled or belong elsewhere
	Typos  []Typo
}

// Typo is a key that is not quite that of the field whose shape its value has.
type Typo struct {
	Key   tree.Node
	Meant string
}

// Blocks returns those of a document, outside the workloads of its objects.
func Blocks(doc *tree.Doc, objects []*Object) (blocks []Block) {
	if len(objects) > 0 && !slices.ContainsFunc(objects, (*Object).mayHoldBlocks) || !mayPlace(doc.Text) {
		return nil
	}
	isDeclared := map[tree.Node]bool{}
	for _, o := range objects {
		for _, t := range o.Templates {
			isDeclared[t.Spec] = true
		}
	}
	walkUnknown(doc.Root(), objects, func(o *Object, key, mapping tree.Node) {
		if !o.mayHoldBlocks() {
			return
		}
		b := Block{Typos: findTypos(mapping)}
		fields := map[kube.Field][]string{}
		if !isDeclared[mapping] {
			fields, b.Strays = shapedFields(mapping), findStrays(mapping.Get("affinity"))
		}
		if len(fields)+len(b.Strays)+len(b.Typos) > 0 {
			w := &ir.Workload{Kind: blockKind, Layout: &kube.Layout{Fields: fields, NoPods: true}, Name: o.Name, Part: pathName(mapping.WholePath()), At: cmp.Or(key, mapping).Span()}
			b.Template = &Template{Workload: w, Object: o, Node: mapping, Spec: mapping}
			blocks = append(blocks, b)
		}
	})
	return blocks
}

var blockKind = &kube.Kind{Name: ValuesKind, Custom: true}

// mayHoldBlocks is false of Kubernetes' other kinds, which hold schemas or fields of their own, and of policies, which hold patterns.
func (o *Object) mayHoldBlocks() bool {
	group := o.Group()
	isBuiltIn := o.APIVersion != "" && (!strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")) && group != "kustomize.config.k8s.io"
	return !o.IsKnown && !isBuiltIn && group != kuscia.Group && !strings.HasSuffix(group, "kyverno.io") && !strings.HasSuffix(group, "gatekeeper.sh")
}

// walkUnknown visits each mapping that is in no object of a known kind, and in no schema, with its key if it has one.
func walkUnknown(root tree.Node, objects []*Object, visit func(o *Object, key, mapping tree.Node)) {
	var walk func(o *Object, key, n tree.Node)
	walk = func(o *Object, key, n tree.Node) {
		if n.IsAlias() || n.IsOperation() { // a JSON Patch is for some other object
			return
		}
		if n.Kind() == tree.Map {
			visit(o, key, n)
		}
		for key, value := range n.OwnEntries() {
			if name := key.Text(); name != "properties" && name != "status" && (name != "affinity" || len(shapedFields(n)) == 0) {
				walk(o, key, value)
			}
		}
		for _, item := range n.Items() {
			walk(o, tree.Node{}, item)
		}
	}
	if len(objects) == 0 && !IsListed(root.Doc()) {
		walk(&Object{Node: root}, tree.Node{}, root)
	}
	for _, o := range objects {
		if !o.IsKnown {
			walk(o, tree.Node{}, o.Node)
		}
	}
}

func shapedFields(mapping tree.Node) map[kube.Field][]string {
	fields := map[kube.Field][]string{}
	for field, keys := range kube.PodSpecFields {
		bare := keys[len(keys)-1:] // as Rook has them
		for _, keys := range [][]string{bare, keys} {
			if hasShape(bare[0], mapping.Get(keys...)) {
				fields[field] = keys
			}
		}
	}
	return fields
}

// hasShape reports whether a value is in the shape that Kubernetes gives a field, as far as to be meant for it.
func hasShape(field string, n tree.Node) bool {
	someItemHas := func(keys ...string) bool {
		return slices.ContainsFunc(n.List(), func(item tree.Node) bool {
			return someKey(item, func(key string, _ tree.Node) bool { return slices.Contains(keys, key) })
		})
	}
	switch field {
	case "tolerations":
		return someItemHas("key", "operator", "effect")
	case "topologySpreadConstraints":
		return someItemHas("topologyKey", "maxSkew", "whenUnsatisfiable")
	case "nodeSelector":
		return someKey(n, func(key string, _ tree.Node) bool { return strings.Contains(key, "/") }) &&
			!someKey(n, func(_ string, value tree.Node) bool { return value.Len() > 0 })
	case "affinity":
		return someKey(n, func(key string, value tree.Node) bool { return hasShape("nodeAffinity", value) })
	}
	return someKey(n, isTerms)
}

// isTerms reports whether an entry is, or is meant to be, the required or the preferred terms of an affinity.
func isTerms(key string, value tree.Node) bool {
	_, near := spell.Within(4, key, ir.RequiredKey, ir.PreferredKey)
	return value.Len() > 0 && (near || key == "nodeSelectorTerms" || strings.Contains(strings.ToLower(key), "duringscheduling"))
}

func findStrays(affinity tree.Node) (strays []tree.Node) {
	// Without these, it may be CloudNativePG's, which does hold tolerations.
	isKubernetes := hasShape("podAffinity", affinity.Get("podAffinity")) || hasShape("podAntiAffinity", affinity.Get("podAntiAffinity"))
	for key, value := range affinity.Entries() {
		name := key.Text()
		_, near := spell.Within(2, name, affinityKeys...)
		if near && !slices.Contains(affinityKeys, name) && hasShape("nodeAffinity", value) || isTerms(name, value) ||
			(name == "topologySpreadConstraints" || name == "tolerations" && isKubernetes) && hasShape(name, value) {
			strays = append(strays, key)
		}
	}
	return strays
}

func findTypos(mapping tree.Node) (typos []Typo) {
	for key, value := range mapping.OwnEntries() {
		name := key.Text()
		if value.Kind() != tree.Map && value.Kind() != tree.List || isPlacementKey(name) {
			continue
		}
		if meant, near := spell.Within(2, name, placementKeys...); near && hasShape(meant, value) && mapping.Get(meant).Len() == 0 &&
			(name != strings.ToLower(meant) || hasCapitals(mapping)) {
			typos = append(typos, Typo{key, meant})
		}
		affinity := mapping.Get("affinity")
		if slices.Contains(affinityKeys, name) && hasShape(name, value) && (affinity.Exists() && affinity.Kind() == tree.Null || hasShape("affinity", affinity)) {
			typos = append(typos, Typo{key, "affinity." + name})
		}
	}
	return typos
}

// hasCapitals is false of a mapping whose author writes every key in lower case, as Ansible's do.
func hasCapitals(mapping tree.Node) bool {
	return someKey(mapping, func(key string, _ tree.Node) bool { return key != strings.ToLower(key) })
}

func someKey(n tree.Node, test func(key string, value tree.Node) bool) bool {
	for key, value := range n.Entries() {
		if test(key.Text(), value) {
			return true
		}
	}
	return false
}

package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// kubeletPods is what a kubelet allows by default. A real node always says; one written by hand may not.
const kubeletPods = 110

// ReadNodes reads what "kubectl get nodes" prints as YAML or JSON.
func ReadNodes(name string, data []byte) (nodes []solver.Node, found diag.List) {
	src, _, found := textfile.Decode(name, string(data), limit.ManifestBytes)
	var doc tree.Doc
	var reader manifest.Reader
	first := map[string]diag.Span{}
	for _, at := range tree.Parts(src) {
		if fault := doc.ParsePart(at); fault != nil {
			return nil, diag.List{fault.Diagnostic}
		}
		found.Add(cutShort(&doc)...)
		for _, o := range reader.Objects(doc.Root(), new(edit.Patch)) {
			if found.Add(misspeltKind(o)...); o.Kind != "Node" {
				continue
			}
			at := o.Node.Get("metadata").Key("name").Span()
			if earlier, twice := first[o.Name]; twice && o.Name != "" {
				found.Add(code.InvalidNodes.Error(at, "the node %s is listed twice", o.Name).WithRelated(earlier, "first listed here").WithHelp("keep one of the two"))
			}
			first[o.Name] = at
			nodes = append(nodes, readNode(&reader, o))
		}
	}
	found.Add(reader.Faults.Diagnostics()...)
	if len(nodes) == 0 && len(found) == 0 {
		cause := "there is no Node in this file"
		if tree.SkipSpace(src.Text, 0) == len(src.Text) {
			cause = "the node list is empty"
		}
		found.Add(code.InvalidNodes.Error(src.Span(0, 0), "%s", cause).WithHelp("save the list with: kubectl get nodes -o yaml > nodes.yaml"))
	}
	return nodes, found
}

func readNode(r *manifest.Reader, o *manifest.Object) solver.Node {
	d := &r.Decoder
	if o.Name == "" {
		d.Faults.Add(code.InvalidNodes.Error(o.Node.Span(), "this Node has no name").WithHelp("give it a metadata.name"))
	}
	spec, status := d.Child(o.Node, "spec", tree.Map), d.Child(o.Node, "status", tree.Map)
	n := solver.Node{Name: o.Name, Labels: labelsOf(r, o.Node), Cordoned: d.Child(spec, "unschedulable", tree.Bool).True()}
	n.Version, _ = kube.ParseVersion(status.Get("nodeInfo", "kubeletVersion").Str()) // a virtual kubelet may say anything
	tree.Decode(d, spec.Get("taints"), "taints", &n.Taints)
	for i, taint := range n.Taints {
		if effects := kube.TaintEffects(); !slices.Contains(effects, string(taint.Effect)) {
			d.Faults.Add(code.InvalidNodes.Error(spec.Get("taints").Index(i).Span(), "a taint cannot have the effect %q", taint.Effect).
				WithHelp("write %s", spell.List(effects, "or")))
		}
	}
	for _, key := range []string{"allocatable", "capacity"} {
		if amounts := status.Get(key); n.Allocatable == nil && amounts.Kind() != tree.Null {
			n.Allocatable = cluster.ReadResources(d, amounts, key)
		}
	}
	if _, listed := n.Allocatable[corev1.ResourcePods]; n.Allocatable != nil && !listed {
		n.Allocatable[corev1.ResourcePods] = kubeletPods
	}
	return n
}

func labelsOf(r *manifest.Reader, object tree.Node) selector.Labels {
	return r.Labels(r.Child(object.Get("metadata"), "labels", tree.Map))
}

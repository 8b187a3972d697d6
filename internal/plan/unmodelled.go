package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/solver"
)

// This file names what bears on a plan and is not in it.

func caveats(t *manifest.Template) (notes diag.List) {
	for _, c := range t.Layout.Caveats {
		if c.When.Allows(t.Get) {
			notes.Add(code.NotModelled.Note(t.At, "%s %s", t.Workload, c.What).WithHelp("%s", c.Help))
		}
	}
	if t.LacksBase() && !t.Spec.Exists() {
		notes.Add(code.NotModelled.Note(t.At, "%s inherits its placement from a %s that is not among the inputs", t.Workload, t.Kind.Link.Kind).
			WithHelp("name the file of that too"))
	}
	if t.IsDeclared || t.Kind.Operator != nil {
		notes.Add(unknownLabels(t.Workload)...)
	}
	return append(notes, beyondScheduler(t)...)
}

// beyondScheduler names the fields with which something other than the default scheduler's filters has a say.
func beyondScheduler(t *manifest.Template) (notes diag.List) {
	spec := t.Get(t.Layout.PodSpec)
	note := func(field, what, help string) {
		notes.Add(code.NotModelled.Note(spec.Key(field).Span(), "%s %s", t.Workload, what).WithHelp("%s", help))
	}
	if gates := spec.Get("schedulingGates"); gates.Len() > 0 {
		note("schedulingGates", "has the scheduling gate "+gates.Index(0).Get("name").Str()+", and is planned as if that had been removed",
			"its pods stay Pending until something removes the gate")
	}
	if name := spec.Get("schedulerName").Str(); name != "" && name != corev1.DefaultSchedulerName {
		if more, isKuscias := kusciaScheduler(t.Workload, name, spec.Key("schedulerName").Span()); isKuscias {
			return append(notes, more...)
		}
		note("schedulerName", "is left to the scheduler "+name+", and is planned as the default one would place it",
			"its pods stay Pending unless that scheduler runs, and it may have filters of its own")
	}
	return notes
}

// unknownLabels tells of each hand-written limit that may be about a workload's own pods, by labels that they are
// planned without.
func unknownLabels(w *ir.Workload) (notes diag.List) {
	pod := w.AnyPod()
	isOwn := func(key string) bool { return key == w.Kind.RevisionLabel }
	for _, c := range w.Constraints {
		if c.FromRule || !c.Requires(relation.PodAntiAffinity) && !c.RequiresSpread() {
			continue
		}
		if pod.Labels.Match(c.Selector) == kube.Maybe || slices.ContainsFunc(c.MatchLabelKeys, func(key string) bool { return !isOwn(key) && pod.Labels.Get(key).Except }) {
			help := "plan the pods as a cluster has them"
			if w.IsDeclared {
				help = "if they have those labels, add them to the " + manifest.PodsComment + " comment"
			}
			notes.Add(code.NotModelled.Note(c.At, "this goes by labels that the pods of %s may have, and are planned without", w).WithHelp("%s", help))
		}
	}
	return notes
}

// unjudgedRequests tells of the requests that are held against nodes with no size, or with none for that resource.
func unjudgedRequests(c solver.Cluster, podsMove bool) diag.List {
	unsized, unlimited := xslices.Filter(c.Nodes, func(n solver.Node) bool { return n.Allocatable == nil }), c.Nodes[0].Allocatable
	templates := make([]solver.Template, 0, len(c.Workloads))
	for _, w := range c.Workloads {
		if w.Applied && w.Replicas > 0 {
			templates = append(templates, w.Template)
		} else if podsMove && len(w.Pods) > 0 && !w.Kind.OnePerNode {
			templates = append(templates, w.Pods[0].Template)
		}
	}
	templates = append(templates, xslices.Map(c.Surges, func(s solver.Surge) solver.Template { return s.Template })...)
	var names []string // of the resources
	asking := xslices.UniqueBy(xslices.Filter(templates, func(t solver.Template) bool {
		before := len(names)
		for name := range t.Requests {
			if len(unsized) > 0 || unlimited[name] == cluster.Unlimited {
				names = append(names, string(name))
			}
		}
		return len(names) > before
	}), func(t solver.Template) string { return t.Namespace + "/" + t.String() })
	if len(asking) == 0 {
		return nil
	}
	first, whose := asking[0], asking[0].String()
	if len(asking) > 1 {
		whose += " and " + spell.Count(len(asking)-1, "other workload")
	}
	lack, help := "the nodes have no size", "give made-up nodes one with --node-size, or give nodes that have a status.allocatable"
	if len(unsized) == 0 {
		lack, help = "the size of the nodes leaves out "+spell.List(xslices.SortedUnique(names), "and"), "add that to --node-size"
	} else if len(unsized) < len(c.Nodes) {
		lack = "some nodes, such as " + unsized[0].Name + ", have no size"
	}
	return diag.List{code.NotModelled.Note(cmp.Or(first.RequestsAt, first.At), "%s, so the requests of %s are taken to fit there", lack, whose).WithHelp("%s", help)}
}

// admittedOtherwise tells of a Pending pod, which is planned as a new one, if admission no longer makes such a pod.
func admittedOtherwise(w, pod *workload, stored, anew solver.Template) diag.List {
	if anew.Refusal == nil && maps.Equal(stored.Requests, anew.Requests) {
		return nil
	}
	return diag.List{code.NotModelled.Note(w.At, "the Pending pod %s is planned as %s would create it now, and it was admitted on other terms", pod.Name, w.Workload).
		WithRelated(pod.At, "this pod").WithHelp("plan again once that pod runs or has been deleted")}
}

// addedOtherwise tells of an old ReplicaSet whose further pods would not be like the one that they are planned after.
func (a *assembly) addedOtherwise(w, pod *workload, stored solver.Template) diag.List {
	if maps.Equal(stored.Requests, a.chain.Admit(pod.spec, pod.Workload, false).Requests) {
		return nil
	}
	return diag.List{code.NotModelled.Note(w.At, "the higher count of %s first adds pods of the old template; they are planned like %s, and would now get other requests", w.Workload, pod.Name).
		WithRelated(pod.At, "this pod").WithHelp("change the template first, and the count once that has rolled out")}
}

// reference is a Rollout that runs the pod template of another object.
type reference struct {
	identity
	at diag.Span
}

func referenceOf(o *manifest.Object) (reference, bool) {
	ref := o.Node.Get("spec", "workloadRef")
	return reference{identity{o.Namespace, ref.Get("kind").Str(), ref.Get("name").Str()}, ref.Span()}, o.IsKnown && ref.Exists()
}

func missingTemplates(manifests *Objects, namespace string) (notes diag.List) {
	if len(manifests.references) == 0 {
		return nil
	}
	given := newOwners(manifests.workloads).controllers
	for _, r := range manifests.references {
		if r.namespace = cmp.Or(r.namespace, namespace); given[r.identity] == nil {
			notes.Add(code.NotModelled.Note(r.at, "the pod template of this Rollout is in %s/%s, which is not among the inputs, so its pods are not planned", r.kind, r.name).
				WithHelp("name the file of that too"))
		}
	}
	return notes
}

func undeclared(blocks []ir.Block) diag.List {
	if len(blocks) == 0 {
		return nil
	}
	d := code.NotModelled.Note(blocks[0].At, "the pods that are placed here are not planned, since their labels are not known")
	if len(blocks) > 1 {
		d.Message += "; nor are those of " + spell.Count(len(blocks)-1, "other such block")
	}
	return diag.List{d.WithHelp(`declare them with the comment "# %s KEY:VALUE", or plan what the chart renders`, manifest.PodsComment)}
}

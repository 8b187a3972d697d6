package whytext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// Fixes words each fix of a pod as a sentence that stands by itself.
func Fixes(pod plan.Explained) []string {
	return xslices.Map(pod.Fixes, func(f solver.Fix) string {
		words := func(remedies []solver.Remedy) []string {
			return xslices.Map(remedies, func(r solver.Remedy) string { return remedy(r, f.Node, pod.Namespace) })
		}
		edits, others := xslices.Partition(f.Remedies, solver.Remedy.EditsPod)
		steps := words(others)
		if len(edits) > 0 {
			steps = append(steps, spell.List(words(edits), "and")+where(pod, edits))
		}
		text := strings.Join(steps, ", and ")
		if !slices.ContainsFunc(others, func(r solver.Remedy) bool { return namesNode(r, f.Node) }) {
			text += "; it then fits " + f.Node
		}
		return text
	})
}

func namesNode(r solver.Remedy, node string) bool {
	return r.Kind == solver.MovePods && r.Pods[0].Node == node || slices.Contains([]solver.RemedyKind{solver.Uncordon, solver.MendNode, solver.LabelNode, solver.AddNode}, r.Kind)
}

// where says how edits reach a pod. Of those that why offers, only a toleration can be added to one that exists.
func where(pod plan.Explained, edits []solver.Remedy) string {
	kind := pod.OwnerKind
	switch {
	case kind == nil && !slices.ContainsFunc(edits, func(r solver.Remedy) bool { return r.Kind != solver.Tolerate }):
		return ""
	case kind == nil:
		return ", in a new copy of the pod"
	case kind.ImmutablePlacement:
		return ", in a new copy of " + pod.Owner
	case kind.RollingUpdate || kind.OnePerNode || pod.State != plan.Pending:
		return ", in the template of " + pod.Owner
	}
	return ", in the template of " + pod.Owner + ", and delete the pod"
}

func remedy(r solver.Remedy, node, namespace string) string {
	pods := spell.List(xslices.Map(r.Pods, func(p solver.PodOn) string { return p.From(namespace) }), "and")
	amounts := " from " + solver.Quantity(r.Resource, r.From) + " to " + solver.Quantity(r.Resource, r.To)
	switch r.Kind {
	case solver.RemoveGate:
		return "remove the scheduling gate " + r.Name
	case solver.RaiseQuota:
		return "raise " + string(r.Resource) + " in the ResourceQuota " + r.Name + amounts
	case solver.AwaitPods:
		return "wait for " + pods + " to terminate"
	case solver.Uncordon:
		return "uncordon " + node
	case solver.MendNode:
		return "mend " + node + ", so that it loses the taint " + r.Taint.Key
	case solver.HonorTaints:
		return "set nodeTaintsPolicy: Honor in the " + solver.Phrase(r.Constraint)
	case solver.LowerRequest:
		return "lower the pod's " + string(r.Resource) + " request" + amounts
	case solver.MovePods:
		return "move " + pods + " off " + spell.List(xslices.Unique(xslices.Map(r.Pods, func(p solver.PodOn) string { return p.Node })), "and")
	case solver.Tolerate:
		return "tolerate the taint " + r.Taint.ToString()
	case solver.LabelNode:
		return "label " + node + " with " + spell.List(xslices.Map(r.Labels, func(l selector.Label) string { return l.Key + "=" + l.Value }), "and")
	case solver.RaiseMaxSkew:
		return fmt.Sprintf("raise maxSkew from %d to %d in the %s", r.From, r.To, solver.Phrase(r.Constraint))
	case solver.DropMinDomains:
		return "remove minDomains from the " + solver.Phrase(r.Constraint)
	case solver.ChangePort:
		return fmt.Sprintf("take the host port %d in place of %d", r.To, r.From)
	case solver.AddNode:
		if r.Name != "" {
			return "add a node like " + node + " in a new " + ir.DomainNoun(r.Name)
		}
		return "add a node like " + node
	case solver.DropRequirement:
		return "remove " + solver.Expressions(r.Unmet) + " from the " + solver.Phrase(r.Constraint)
	case solver.StopPods:
		return "stop " + pods + ", to free the claim " + r.Name
	case solver.MakePreferred:
	}
	switch {
	case r.Constraint.Relation == relation.Max || r.Constraint.MinDomains > 0: // which ScheduleAnyway does not allow
		return "set whenUnsatisfiable: ScheduleAnyway, with no minDomains, in the " + solver.Phrase(r.Constraint)
	case r.Constraint.Relation.IsSpread():
		return "set whenUnsatisfiable: ScheduleAnyway in the " + solver.Phrase(r.Constraint)
	}
	return "make the " + solver.Phrase(r.Constraint) + " preferred"
}

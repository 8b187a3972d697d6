package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/revision"
	"github.com/sclc/sclc/internal/plan/solver"
)

// This file hands the solver the pods that exist, and says which of them a change replaces.

// alike puts together the pods of one owner that differ only in their nodes. It shows each group's first pod to a function.
func (a *assembly) alike(owner *ir.Workload, pods []*workload, finish func(*solver.Pods, *workload)) []solver.Pods {
	return xslices.Map(xslices.GroupBy(pods, signatures(owner.Kind)), func(same []*workload) solver.Pods {
		first := same[0].inFull()
		group := solver.Pods{Template: a.stored(first), Ordinal: -1, Terminating: first.terminating, Assumed: first.madeFrom != nil}
		w := group.Workload
		w.Kind, w.Name, w.Part, w.IsDeclared, w.NodeName, w.MadeFor = owner.Kind, owner.Name, owner.Part, owner.IsDeclared, owner.NodeName, owner.MadeFor
		if ordinal, hasOrdinal := ordinalOf(first, owner.Name); hasOrdinal {
			group.Ordinal = ordinal
		}
		if owner.Kind.OnePerNode {
			w.Constraints = xslices.Filter(w.Constraints, isTemplates)
		}
		if first.isRunning() { // then all are
			group.Nodes = make([]int, 0, len(same))
		}
		if first.isRunning() && first.madeFrom == nil {
			group.Members = make([]solver.Member, 0, len(same))
		}
		for _, pod := range same {
			if pod.isRunning() {
				group.Nodes = append(group.Nodes, a.numbers[pod.NodeName])
			}
			if pod.isRunning() && pod.madeFrom == nil {
				group.Members = append(group.Members, solver.Member{Name: pod.Name, Health: pod.health})
			}
		}
		if finish != nil {
			finish(&group, first)
		}
		return group
	})
}

// isTemplates is false of the term with which the DaemonSet controller ties a pod to its node.
func isTemplates(c *ir.Constraint) bool {
	return !c.Requires(relation.NodeAffinity) || !c.Selector.HasKey(selector.NameField)
}

func signature(pod *workload, kind *kube.Kind) string {
	if pod.sibling != nil && pod.isTiedFor(kind) {
		pod = pod.inFull()
	}
	id := make([]byte, 0, 512)
	text := func(s string) { id = append(append(strconv.AppendInt(id, int64(len(s)), 10), ':'), s...) }
	id = strconv.AppendBool(strconv.AppendBool(id, pod.terminating), pod.isRunning())
	text(pod.controller.name)
	text(pod.spec.ID())
	text(pod.claims.ID())
	if kind.Numbered {
		text(pod.Name)
	}
	for _, l := range pod.Labels {
		text(l.Key)
		text(l.Value)
	}
	for _, c := range pod.Constraints {
		if !kind.OnePerNode || isTemplates(c) {
			text(c.ID())
		}
	}
	return string(id)
}

// stored returns a pod's template, with a workload that is the caller's to change.
func (a *assembly) stored(pod *workload) solver.Template {
	if pod.madeFrom != nil {
		return a.assumed(pod)
	}
	t, notes := a.admit(pod, 1)
	if a.doubts.Add(notes...); pod.isRunning() && pod.controller.kind != "" && !pod.terminating {
		t.Refusal = a.readmit(pod, t)
	}
	return t
}

// readmit returns why the API server would refuse the pod that takes the place of one that runs, as under a newer quota.
// A webhook may have added what the template lacks, so that is sure only if the pod as it stands is refused too.
func (a *assembly) readmit(pod *workload, stored solver.Template) *cluster.Obstacle {
	again := a.chain.Admit(pod.spec, pod.Workload, false)
	refusal := again.Refusal
	if c := a.controllers[pod.controller]; c != nil && !c.isPartlyKnown() {
		anew := a.chain.Admit(c.spec, c.Workload, false).Refusal
		if anew != nil && refusal != nil {
			return anew
		}
		refusal = cmp.Or(anew, refusal)
	}
	if refusal != nil {
		a.doubts.Add(code.NotModelled.Note(pod.At, "a pod in place of %s is planned like it, and may be refused: %s", pod.Name, refusal.Text).WithHelp("%s", refusal.Help))
	} else if !maps.Equal(again.Requests, stored.Requests) {
		a.doubts.Add(code.NotModelled.Note(pod.At, "a pod in place of %s is planned like it, and would now get other requests", pod.Name).
			WithHelp("restart its workload, and plan again"))
	}
	return nil
}

// addReplicas gives an applied workload the pods that it has, and marks those that it replaces.
func (a *assembly) addReplicas(applied *solver.Workload, w *workload, pods []*workload) {
	var held, replaced bool
	live := a.controllers[w.identity()]
	changed := w.partition > 0 && live != nil && !revision.Same(w.revision, live.revision, w.Constraints, live.Constraints)
	belowPartition := 0 // that run
	applied.Pods = a.alike(applied.Workload, pods, func(group *solver.Pods, pod *workload) {
		isCurrent, isBelow := a.isCurrent(pod, w, applied.Template, group.Template), w.Kind.Numbered && group.Ordinal < w.Ordinals.Start+w.partition
		if changed = changed || !isCurrent; isBelow {
			belowPartition += len(group.Nodes)
		}
		switch {
		case isCurrent:
			if applied.Hash == "" {
				applied.Hash = hashOf(pod, w.Kind)
			}
		case w.holdsPods != "":
			held = true
		case !isBelow:
			group.Outdated, replaced = true, true
		}
		if pod.madeFrom == nil && isCurrent && !pod.isRunning() {
			a.found.Add(admittedOtherwise(w, pod, group.Template, applied.Template)...)
		} else if pod.madeFrom == nil && group.Outdated && w.RollingUpdate != nil && len(pods) < applied.Replicas {
			a.found.Add(a.addedOtherwise(w, pod, group.Template)...)
		}
	})
	// A Pending pod is placed like any that is missing, unless it is an old one that a StatefulSet waits for.
	isAwaited := func(p solver.Pods) bool {
		return p.Outdated && w.Kind.Numbered && w.Ordinals != nil && w.Ordinals.InOrder
	}
	if slices.ContainsFunc(applied.Pods, func(p solver.Pods) bool { return len(p.Nodes) == 0 && p.Outdated && !isAwaited(p) }) {
		a.lingering = append(a.lingering, w)
	}
	applied.Pods = slices.DeleteFunc(applied.Pods, func(p solver.Pods) bool { return len(p.Nodes) == 0 && !isAwaited(p) })
	if replaced || len(pods) > applied.Replicas {
		a.freeing = append(a.freeing, w)
	}

	unready := slices.IndexFunc(pods, func(pod *workload) bool { return pod.isRunning() && pod.health != solver.Ready })
	switch note := code.NotModelled.Note; {
	case held:
		a.found.Add(note(w.At, "%s has pods of another template, which are planned as they are, since %s", w.Workload, w.holdsPods).
			WithHelp("to see whether they can be replaced, plan with those pods left out of the dump"))
	case replaced && (w.Kind.Custom || w.IsDeclared):
		a.found.Add(note(w.At, "the pods of %s must be replaced, and the order in which its controller does that is not modelled", w.Workload).
			WithHelp("see that there is room for a new pod beside the old ones"))
	case replaced && unready >= 0:
		a.found.Add(note(w.At, "the update of %s is planned as if each pod became ready, and %s is not", w.Workload, pods[unready].Name).
			WithRelated(pods[unready].At, "not ready").WithHelp("see why it is not; a controller waits for such pods"))
	}
	if changed && belowPartition < min(w.partition, applied.Replicas) {
		a.found.Add(code.NotModelled.Note(w.At, "some pods of %s below its partition do not run yet; they are planned with the new template, and would get the old one", w.Workload).
			WithHelp("get them running in a change of its own, or lower the partition"))
	}
}

// noteLingering tells of the old Pending pods that may get a node before they are deleted.
func (a *assembly) noteLingering() {
	for _, w := range a.lingering {
		if i := slices.IndexFunc(a.freeing, func(other *workload) bool { return other != w || w.Kind.Numbered }); i >= 0 {
			a.found.Add(code.NotModelled.Note(w.At, "the old Pending pods of %s are taken to be deleted at once, but may first take room that %s frees", w.Workload, a.freeing[i].Workload).
				WithHelp("once the change is applied, delete those pods"))
		}
	}
}

// hashOf returns the value that the pods of one revision have in common, and no others.
func hashOf(pod *workload, kind *kube.Kind) string {
	key := kind.RevisionLabel
	if i := slices.IndexFunc(kind.ControllerLabels, func(l kube.ControllerLabel) bool { return l.Value == kube.Generated }); key == "" && i >= 0 {
		key = kind.ControllerLabels[i].Key
	}
	hash, _ := pod.Labels.Get(key)
	return hash
}

// isCurrent reports whether applying a workload leaves one of its pods alone.
func (a *assembly) isCurrent(pod, w *workload, wanted, have solver.Template) bool {
	if w.isPartlyKnown() { // so only what it says of placement and room can be compared
		for name, amount := range wanted.Requests {
			if have.Requests[name] < amount {
				return false
			}
		}
		return !slices.ContainsFunc(w.Constraints, func(c *ir.Constraint) bool {
			return !c.Preferred && c.Operator == "" && !lower.Implies(have.Constraints, c)
		})
	}
	// A template says more than its pod, which admission has added to.
	source := pod
	if pod.madeFrom != nil {
		source = pod.madeFrom
	} else if c := a.controllers[pod.controller]; c != nil && c.hasMade(pod) {
		source = c
	}
	source = source.inFull()
	return revision.Same(w.revision, source.revision, w.Constraints, source.Constraints)
}

// hasMade reports whether a pod surely comes from the template that its controller has now.
func (w *workload) hasMade(pod *workload) bool {
	if w.Kind.Name == "ReplicaSet" || w.Kind.ImmutablePlacement {
		return true
	}
	value, has := pod.Labels.Get(w.revisionLabel)
	return has && value == w.revisionValue
}

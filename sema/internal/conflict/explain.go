package conflict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

var codes = [...]code.Code{
	neverPlaced: code.Conflict, tooManyReplicas: code.Conflict, limitedReplicas: code.SingleReplica, waitsForJob: code.WaitsForJob,
	orderDependent: code.OrderDependent, deadAlternative: code.DeadAlternative, unmetPreference: code.UnmetWish,
}

func report(findings []*finding, gaveUpAt *ir.Origin, spelling selector.Spelling, gaps ir.Gaps) (found Result) {
	for _, f := range findings {
		severity := diag.Warning
		if f.isError() {
			severity = diag.Error
		}
		if d := gaps.Holding(f.partners()).Doubt(explainer{f, spelling}.diagnostic(severity)); d.Severity == diag.Error {
			found.Conflicts = append(found.Conflicts, ir.Conflict{Diagnostic: d, Origins: f.core})
		} else {
			found.Warnings.Add(d)
		}
	}
	if gaveUpAt != nil {
		found.Warnings.Add(code.Budget.Warning(gaveUpAt.At, "the search for conflicts ran out of its budget here, so there may be some that it did not find").
			WithHelp(`shorten the lists of alternatives in required "&" rules, or check fewer rules at a time`))
	}
	return found
}

// explainer words a finding as a short chain of reasons.
type explainer struct {
	*finding
	spelling selector.Spelling
}

func (e explainer) diagnostic(severity diag.Severity) diag.Diagnostic {
	main := e.mainOrigin()
	steps, texts := e.steps(main)
	d := codes[e.kind].At(severity, main.At, "%s: %s%s%s", e.headline(), strings.Join(steps, "; "), e.conclusion(), e.otherPods())
	if e.assumesSelf {
		d.Message = "if self selects just what the left of its rule does, " + d.Message
	}
	d.Help = e.help()
	for _, o := range e.core {
		if o != main {
			d.Related = append(d.Related, diag.Related{Span: o.At, Message: cmp.Or(texts[o], "this rule says that "+e.name(e.pod)+" is to run")})
		}
	}
	return d
}

// steps words the reasons in order, and returns what each constraint says.
func (e explainer) steps(main *ir.Origin) (steps []string, texts map[*ir.Origin]string) {
	texts = map[*ir.Origin]string{}
	reasons := e.sortedReasons()
	var repelled []*pod
	for i, r := range reasons {
		repelled = append(repelled, r.repelled)
		if r.repelled != nil && i+1 < len(reasons) && reasons[i+1].constraint == r.constraint && reasons[i+1].repelled != nil {
			continue // one step names all the pods that a term repels
		}
		text := e.reason(r, repelled)
		if repelled = nil; r.Operator != "" {
			text += " (" + r.Operator + " adds this)"
		}
		if _, said := texts[r.Origin]; !said {
			texts[r.Origin] = text
		} else if r.Preferred {
			continue
		}
		steps = append(steps, text+", "+location(r.At, main.At))
	}
	if len(steps) > 1 && e.conclusion() == "" {
		steps[len(steps)-1] = "but " + steps[len(steps)-1]
	}
	if len(steps) > 6 {
		steps = slices.Concat(steps[:3], []string{fmt.Sprintf("and so on through %d more", len(steps)-5)}, steps[len(steps)-2:])
	}
	return steps, texts
}

// sortedReasons puts what brings pods together before what keeps them apart.
func (e explainer) sortedReasons() []reason {
	return slices.Concat(xslices.Partition(e.reasons, func(r reason) bool { return r.repelled == nil || r.Preferred }))
}

// mainOrigin picks the constraint to point at: the one asked about, or else the last reason, a rule if there is one.
func (e explainer) mainOrigin() *ir.Origin {
	if e.about != nil {
		return e.about.Origin
	}
	reasons := e.sortedReasons()
	if e.isPureCycle() { // a cycle has no last link, but one was written last
		slices.SortStableFunc(reasons, func(a, b reason) int { return a.Compare(b.Origin) })
	}
	for _, r := range slices.Backward(reasons) {
		if r.FromRule {
			return r.Origin
		}
	}
	return reasons[len(reasons)-1].Origin
}

func location(at, beside diag.Span) string {
	if at.Source == beside.Source {
		return fmt.Sprintf("line %d", at.Line())
	}
	return fmt.Sprintf("%s:%d", at.File(), at.Line())
}

func (e explainer) name(p *pod) string {
	switch {
	case p.workload != nil:
		return p.workload.String()
	case len(p.term) == 0:
		return "a pod"
	case len(p.term) > 1: // or its "and" would read as two pods
		return "(" + e.spelling.Term(p.term) + ")"
	}
	return e.spelling.Term(p.term)
}

// names leaves out the finding's own pod.
func (e explainer) names(pods []*pod) []string {
	return xslices.Filter(xslices.Unique(xslices.Map(pods, e.name)), func(name string) bool { return name != e.name(e.pod) })
}

// spellAlternatives writes a selector for a sentence, in which a comma would not read as "or".
func spellAlternatives(spelling selector.Spelling, s selector.Set) string {
	return cmp.Or(spell.List(xslices.Map(s.Split(), spelling.Term), "or"), "nothing at all")
}

func (e explainer) reason(r reason, repelled []*pod) string {
	who, verb, domain := e.name(r.owner), "must", ir.DomainNoun(r.TopologyKey)
	if r.Preferred {
		verb = "would like to"
	}
	switch {
	case r.Relation == relation.NodeAffinity:
		return fmt.Sprintf("%s %s run on a node with %s", who, verb, spellAlternatives(selector.Spelling{Nodes: true}, r.Selector))
	case r.Relation == relation.PodAffinity && r.ImplicitSelector:
		return fmt.Sprintf("%s %s share a %s with its own pods", who, verb, domain)
	case r.Relation == relation.PodAffinity:
		return fmt.Sprintf("%s %s share a %s with %s", who, verb, domain, spellAlternatives(e.spelling, r.Selector))
	case r.Relation.IsSpread():
		return fmt.Sprintf("a %s may hold only %d of %s", domain, r.MaxSkew, who)
	case r.repelled == nil:
		return fmt.Sprintf("%s %s avoid the %s of %s", who, verb, domain, spellAlternatives(e.spelling, r.Selector))
	}
	names := xslices.Map(repelled, e.name)
	for i, name := range names {
		if name == who {
			names[i] = "any other " + who
		}
	}
	return fmt.Sprintf("%s %s avoid the %s of %s", who, verb, domain, spell.List(slices.Compact(names), "and"))
}

func (e explainer) headline() string {
	who := e.name(e.pod)
	switch e.kind {
	case tooManyReplicas, limitedReplicas:
		if e.replicas > e.maxReplicas {
			return fmt.Sprintf("only %d of the %d replicas of %s can run at once", e.maxReplicas, e.replicas, who)
		}
		return "only one replica of " + who + " can run"
	case waitsForJob:
		return who + " can be placed only after a Job's pod has finished"
	case unmetPreference:
		return "this wish of " + who + " can never be met"
	case deadAlternative:
		return e.spelling.Term(e.alternative) + " can never be the partner of " + who
	case orderDependent:
		if slices.ContainsFunc(e.pod.affinity, func(c *constraint) bool { return e.pod.Labels.Match(c.Pods) != kube.Yes }) {
			return fmt.Sprintf("%s can be placed only if it has its partner's labels itself, and starts before %s", who, e.name(e.mustPrecede))
		}
		return fmt.Sprintf("%s can be placed only if it starts before %s", who, e.name(e.mustPrecede))
	default:
		return who + " can never be placed"
	}
}

func (e explainer) has(relation relation.Kind) bool {
	return slices.ContainsFunc(e.reasons, func(r reason) bool { return r.Relation == relation })
}

// isPureCycle reports whether the pod is stopped by a cycle and nothing else.
func (e explainer) isPureCycle() bool {
	return e.circular && e.isPlacement() && !e.has(relation.PodAntiAffinity) && !e.has(relation.NodeAffinity)
}

func (e explainer) conclusion() string {
	switch {
	case e.noPartner != nil && len(e.reasons) > 1:
		return "; but the scheduler wants one pod to match all the required terms of " + e.name(e.noPartner) + ", and none does"
	case e.noPartner != nil:
		return "; but no pod can match that"
	case e.isPureCycle():
		return "; so each waits for another, and none can be first"
	case e.has(relation.NodeAffinity) && len(e.reasons) == 1:
		return "; but no node can match that"
	}
	return ""
}

func (e explainer) otherPods() (text string) {
	if alike := e.names(e.alike); len(alike) > 0 {
		text += ". The same holds for " + spell.List(alike, "and")
	}
	if dependents := e.names(e.dependents); len(dependents) > 0 {
		text += ". That also stops " + spell.List(dependents, "and")
	}
	if e.hasMore {
		text += fmt.Sprintf(". It has more than %d conflicts, and the rest are not reported", limit.PodConflicts)
	}
	return text
}

func (e explainer) help() string {
	switch {
	case e.kind == waitsForJob:
		return "do not count on that order: make the anti-affinity preferred, or drop it"
	case e.kind == unmetPreference && e.about.FromRule && e.about.Relation == relation.PodAffinity && kube.Within(e.about.TopologyKey, ""):
		return `remove the wish, or loosen what rules it out; or wish for a wider domain, as with "per zone"`
	case e.kind == unmetPreference:
		return "remove the wish, or loosen what rules it out"
	case e.kind == deadAlternative:
		return "take it out of the list, or drop what rules it out"
	case e.kind == orderDependent:
		return fmt.Sprintf("a pod starts with no partner only while no pod matches its terms; take %s out of them, or let the two share a node", e.name(e.mustPrecede))
	case !e.isPlacement() && !e.has(relation.PodAffinity):
		return "allow more nodes, ask for fewer replicas, or make one of these preferred"
	case e.noPartner != nil && len(e.reasons) > 1 && e.noPartner.workload != nil:
		return "give one partner all of these labels; or keep one term, and move the others to the partner or make them preferred"
	case e.noPartner != nil && len(e.reasons) > 1:
		return `chain them instead, as in "a & b" with "b & c"; or make all but one preferred`
	case e.noPartner != nil:
		return "give the term a labelSelector that its partner's labels match"
	case e.isPureCycle():
		return e.cycleHelp()
	case e.has(relation.PodAffinity) && e.has(relation.PodAntiAffinity) && !e.mainOrigin().FromRule:
		return "drop one of these or make it preferred; to be close but not together, give podAffinity a wider topologyKey than podAntiAffinity"
	case e.has(relation.PodAffinity) && e.has(relation.PodAntiAffinity):
		return `drop one of these or make it preferred; to be close but not together, use "&" per zone with "^" per node`
	}
	return "drop one of these, or make it preferred"
}

func (e explainer) cycleHelp() string {
	symbolic := xslices.Filter(e.reasons, func(r reason) bool { return r.owner.workload == nil })
	members := xslices.Unique(xslices.Map(symbolic, func(r reason) string { return e.name(r.owner) }))
	if len(members) < 2 || len(members) > 4 {
		return "drop one of these or make it preferred; or give all the pods one term that matches them all, so that any may be first"
	}
	slices.Sort(members)
	all := strings.Join(members, ", ")
	return fmt.Sprintf("drop one of these; or write %q, which lets any of them be first", all+" & "+all)
}

package conflict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// teller words a finding as a short chain of reasons.
type teller struct {
	*finding
	spelling selector.Spelling
}

func (t teller) diagnostic() diag.Diagnostic {
	own := t.own()
	steps, says := t.steps(own)
	d := t.code.At(t.severity, own.At, "%s: %s%s%s", t.headline(), strings.Join(steps, "; "), t.conclusion(), t.others())
	d.Help = t.help()
	for _, o := range t.core {
		if text, said := says[o]; o != own && said {
			d.Related = append(d.Related, diag.Related{Span: o.At, Message: text})
		} else if o != own {
			d.Related = append(d.Related, diag.Related{Span: o.At, Message: "this rule says that " + t.name(t.pod) + " is to run"})
		}
	}
	return d
}

// steps words the reasons in order, and returns what each constraint says.
func (t teller) steps(own *ir.Origin) (steps []string, says map[*ir.Origin]string) {
	says = map[*ir.Origin]string{}
	reasons := t.inTellingOrder()
	for i := 0; i < len(reasons); i++ {
		r := reasons[i]
		repelled := []*pod{r.other}
		for ; r.other != nil && i+1 < len(reasons) && reasons[i+1].demand == r.demand && reasons[i+1].other != nil; i++ {
			repelled = append(repelled, reasons[i+1].other)
		}
		text := t.reason(r, repelled)
		if _, said := says[r.Origin]; !said {
			says[r.Origin] = text
		} else if r.Preferred {
			continue
		}
		steps = append(steps, text+", "+where(r.At, own.At))
	}
	if len(steps) > 1 && t.conclusion() == "" {
		steps[len(steps)-1] = "but " + steps[len(steps)-1]
	}
	if len(steps) > 6 {
		steps = slices.Concat(steps[:3], []string{fmt.Sprintf("and so on through %d more", len(steps)-5)}, steps[len(steps)-2:])
	}
	return steps, says
}

// inTellingOrder puts what brings pods together before what keeps them apart.
func (t teller) inTellingOrder() []reason {
	repels := func(r reason) bool { return r.other != nil && !r.Preferred }
	return slices.Concat(slices.DeleteFunc(slices.Clone(t.reasons), repels),
		slices.DeleteFunc(slices.Clone(t.reasons), func(r reason) bool { return !repels(r) }))
}

// own picks the constraint to point at: the one asked about, or else the last reason, a rule if there is one.
func (t teller) own() *ir.Origin {
	if t.subject != nil && t.subject.demand != nil {
		return t.subject.demand.Origin
	}
	reasons := t.inTellingOrder()
	if t.onlyWaits() { // a cycle has no last link, but one was written last
		reasons = slices.SortedStableFunc(slices.Values(reasons), func(a, b reason) int { return a.At.Start - b.At.Start })
	}
	for _, r := range slices.Backward(reasons) {
		if r.FromRule {
			return r.Origin
		}
	}
	return reasons[len(reasons)-1].Origin
}

func where(at, beside diag.Span) string {
	if at.Source == beside.Source {
		return fmt.Sprintf("line %d", at.Line())
	}
	return fmt.Sprintf("%s:%d", at.File(), at.Line())
}

func (t teller) name(p *pod) string {
	switch {
	case p.workload != nil:
		return p.workload.String()
	case len(p.term) == 0:
		return "a pod"
	case len(p.term) > 1: // or its "and" would read as two pods
		return "(" + t.spelling.Term(p.term) + ")"
	}
	return t.spelling.Term(p.term)
}

func (t teller) names(pods []*pod) (names []string) {
	seen := map[string]bool{t.name(t.pod): true}
	for _, p := range pods {
		if name := t.name(p); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

// alternatives writes a selector for a sentence, in which a comma would not read as "or".
func alternatives(spelling selector.Spelling, s selector.Set) string {
	var names []string
	for _, term := range s.Split() {
		names = append(names, spelling.Term(term))
	}
	if len(names) == 0 {
		return "nothing at all"
	}
	return spell.List(names, "or")
}

func (t teller) reason(r reason, repelled []*pod) string {
	who, verb, domain := t.name(r.holder), "must", ir.DomainNoun(r.TopologyKey)
	if r.Preferred {
		verb = "would like to"
	}
	switch {
	case r.Relation == relation.NodeAffinity:
		return fmt.Sprintf("%s %s run on a node with %s", who, verb, alternatives(selector.Spelling{Nodes: true}, r.Selector))
	case r.Relation == relation.PodAffinity && r.ImplicitSelector:
		return fmt.Sprintf("%s %s share a %s with its own pods", who, verb, domain)
	case r.Relation == relation.PodAffinity:
		return fmt.Sprintf("%s %s share a %s with %s", who, verb, domain, alternatives(t.spelling, r.Selector))
	case r.Relation.IsSpread():
		return fmt.Sprintf("a %s may hold only %d of %s", domain, r.MaxSkew, who)
	case r.other == nil:
		return fmt.Sprintf("%s %s avoid the %s of %s", who, verb, domain, alternatives(t.spelling, r.Selector))
	}
	var names []string
	for _, p := range repelled {
		if name := t.name(p); name == who {
			names = append(names, "any other "+who)
		} else {
			names = append(names, name)
		}
	}
	return fmt.Sprintf("%s %s avoid the %s of %s", who, verb, domain, spell.List(slices.Compact(names), "and"))
}

func (t teller) headline() string {
	who := t.name(t.pod)
	switch {
	case t.code == code.WaitsForJob:
		return who + " can be placed only after a Job's pod has finished"
	case t.subject == nil:
		return who + " can never be placed"
	case t.code == code.UnmetWish:
		return "this wish of " + who + " can never be met"
	case t.code == code.DeadAlternative:
		return t.spelling.Term(t.subject.alternative) + " can never be the partner of " + who
	case t.code == code.OrderDependent && !t.surelyOwnPartner():
		return fmt.Sprintf("%s can be placed only if it has its partner's labels itself, and starts before %s", who, t.name(t.subject.rival))
	case t.code == code.OrderDependent:
		return fmt.Sprintf("%s can be placed only if it starts before %s", who, t.name(t.subject.rival))
	case t.subject.wanted > t.subject.room:
		return fmt.Sprintf("only %d of the %d replicas of %s can run at once", t.subject.room, t.subject.wanted, who)
	}
	return "only one replica of " + who + " can run"
}

func (t teller) surelyOwnPartner() bool {
	return !slices.ContainsFunc(t.pod.near, func(d *demand) bool { return t.pod.Labels.Match(d.Pods) != kube.Yes })
}

func (t teller) has(relation relation.Kind) bool {
	return slices.ContainsFunc(t.reasons, func(r reason) bool { return r.Relation == relation })
}

// onlyWaits reports whether the pod is stopped by a cycle and nothing else.
func (t teller) onlyWaits() bool {
	return t.circular && t.subject == nil && !t.has(relation.PodAntiAffinity) && !t.has(relation.NodeAffinity)
}

func (t teller) conclusion() string {
	switch {
	case t.noPartner != nil && len(t.reasons) > 1:
		return "; but the scheduler wants one pod to match all the required terms of " + t.name(t.noPartner) + ", and none does"
	case t.noPartner != nil:
		return "; but no pod can match that"
	case t.onlyWaits():
		return "; so each waits for another, and none can be first"
	case t.has(relation.NodeAffinity) && len(t.reasons) == 1:
		return "; but no node can match that"
	}
	return ""
}

func (t teller) others() (text string) {
	if alike := t.names(t.alike); len(alike) > 0 {
		text += ". The same holds for " + spell.List(alike, "and")
	}
	if waiting := t.names(t.waiting); len(waiting) > 0 {
		text += ". That also stops " + spell.List(waiting, "and")
	}
	return text
}

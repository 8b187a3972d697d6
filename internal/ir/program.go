package ir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// Rule is a rule with its names resolved and its selectors in normal form.
type Rule struct {
	Constraint              // with Self, its Selector is still to be worked out
	Number              int // in Program.Rules
	Primary             selector.Set
	PrimaryAt, TargetAt diag.Span
	Self                *SelfSplit
	LostTaintsPolicy    bool // see Program.For
	Repeated            bool // another rule says the same, and is not in the program

	PrimaryNames, TargetNames *Names // in the lists of workloads and of pods
}

// SelfSplit is a selector that mentions self, as what it selects among the workload's own pods and among the rest.
type SelfSplit struct{ Own, Others selector.Set }

func (r *Rule) SelectsSelf() bool {
	return r.Self != nil && r.Self.Own.IsAll() && len(r.Self.Others) == 0
}

func (r *Rule) id() string {
	id := r.ID() + r.Primary.ID()
	if r.Self != nil {
		id += r.Self.Own.ID() + r.Self.Others.ID()
	}
	return id
}

// Program is the rules of a file and of those that it includes.
type Program struct {
	sources []*diag.Source
	target  kube.Target
	label   string
	rules   []*Rule
	index   selector.Index
	guesses []Guess
}

// NoRules stands for no file at all, which unlike an empty one leaves generated items alone.
var NoRules = &Program{label: DefaultLabel}

// DefaultLabel is the key that a bare name stands for, unless the file says otherwise.
const DefaultLabel = "app"

// NewProgram puts the rules in an order that does not depend on the file's, and counts a repeated one once.
func NewProgram(sources []*diag.Source, defaultLabel string, target kube.Target, all []*Rule, guesses []Guess) *Program {
	type keyed struct {
		id   string
		rule *Rule
	}
	sorted := xslices.Map(all, func(r *Rule) keyed { return keyed{r.id(), r} })
	slices.SortFunc(sorted, func(a, b keyed) int { return cmp.Or(strings.Compare(a.id, b.id), a.rule.Compare(b.rule.Origin)) })
	for i := 1; i < len(sorted); i++ {
		if sorted[i].id == sorted[i-1].id {
			sorted[i-1].rule.Repeated = true
		}
	}
	p := &Program{sources: sources, target: target, label: defaultLabel, guesses: guesses}
	for i, k := range slices.CompactFunc(sorted, func(a, b keyed) bool { return a.id == b.id }) {
		k.rule.Number = i
		p.rules = append(p.rules, k.rule)
		p.index.Add(i, k.rule.Primary)
	}
	return p
}

// Rules returns every rule. The caller must not change the result.
func (p *Program) Rules() []*Rule { return p.rules }

func (p *Program) Guesses() []Guess { return p.guesses }

// Sources returns the file, and then those that it includes.
func (p *Program) Sources() []*diag.Source { return p.sources }

// Target returns what the "target" lines say.
func (p *Program) Target() kube.Target { return p.target }

func (p *Program) InFileOrder() []*Rule {
	return slices.SortedFunc(slices.Values(p.Rules()), func(a, b *Rule) int { return a.Compare(b.Origin) })
}

// Spelling writes selectors of pods as this file would.
func (p *Program) Spelling() selector.Spelling { return selector.Spelling{NameKey: p.label} }

// Involves reports whether a finding points into one of the files.
func (p *Program) Involves(d diag.Diagnostic) bool {
	return slices.Contains(p.sources, d.Span.Source) ||
		slices.ContainsFunc(d.Related, func(r diag.Related) bool { return slices.Contains(p.sources, r.Span.Source) })
}

// fewRules are sooner tried one by one than looked up.
var fewRules = []int{0, 1, 2, 3}

// Matching returns the rules that apply to a workload. It stops at one more than limit.WorkloadRules.
func (p *Program) Matching(w *Workload) (matching []*Rule) {
	if len(p.rules) == 0 {
		return nil
	}
	identity := w.appendIdentity(make(selector.Labels, 0, usualLabels))
	picks := func(t selector.Term) bool { // a patch has no labels to go by, so a rule must name it
		return PickedBy(t, identity) && (!w.IsPatch || t.Get(selector.NameField).IsIn())
	}
	candidates := fewRules[:min(len(p.rules), len(fewRules))]
	if len(p.rules) > len(fewRules) {
		candidates = p.index.Candidates(identity)
	}
	for _, i := range candidates {
		if len(matching) > limit.WorkloadRules {
			break
		}
		if r := p.rules[i]; slices.ContainsFunc(r.Primary, picks) && r.picksAll(w.Heirs) {
			matching = append(matching, r)
		}
	}
	return matching
}

func (r *Rule) picks(identity selector.Labels) bool {
	return slices.ContainsFunc(r.Primary, func(t selector.Term) bool { return PickedBy(t, identity) })
}

func (r *Rule) picksAll(workloads []*Workload) bool {
	return !slices.ContainsFunc(workloads, func(w *Workload) bool { return !r.picks(w.Identity()) })
}

// PicksWhole reports whether a rule of a workload applies to it only as a part of its whole, which is then what self means.
func (r *Rule) PicksWhole(w *Workload) bool {
	return w.Whole != nil && !r.picks(w.appendOwnIdentity(nil))
}

// Implied returns the rules that apply to every pod that a term matches, and stops as Matching does.
// It charges the budget for finding them and for binding them to the pod.
func (p *Program) Implied(pod selector.Term, budget selector.Budget) (implied []*Rule) {
	const podSteps, ruleSteps = 40, 8
	candidates := p.index.Candidates(pod.FixedLabels())
	budget.Spend(podSteps + pod.Size() + len(candidates))
	for _, i := range candidates {
		r := p.rules[i]
		if !budget.Covers(r.Primary, pod) {
			continue
		}
		budget.Spend(ruleSteps)
		if !r.IsConstant() {
			budget.Spend((1 + len(r.MatchLabelKeys) + len(r.MismatchLabelKeys)) * ruleSteps * (pod.Size() + r.Selector.Size()))
		}
		if r.Self != nil {
			budget.Spend(ruleSteps*r.Self.Own.Size() + len(r.Self.Own)*len(r.Self.Others)/4)
		}
		implied = append(implied, r)
		if len(implied) > limit.WorkloadRules || budget.Spent() {
			break
		}
	}
	return implied
}

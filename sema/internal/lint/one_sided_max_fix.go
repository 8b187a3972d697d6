package lint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// This file finds the rule that makes a cap hold. Each is tried on the workloads before it is offered.

// closingHelp offers a cap on the pods that are counted, or else to keep them away. The caps are all that the rule must close.
// It returns that rule too, if there is one.
func (all *census) closingHelp(o *overflow, caps []constraint) (help, rule string) {
	domain, obstacle := ir.DomainNoun(o.TopologyKey), ""
	for _, r := range all.counterCaps(o, caps) {
		closes, why := all.try(r, caps)
		if closes {
			return fmt.Sprintf(`cap those pods too, which then holds for every %s: add the rule "%s"`, domain, r.text), r.text
		}
		obstacle = cmp.Or(obstacle, why)
	}
	obstacle = cmp.Or(obstacle, "a cap on those pods would not close this")
	for _, r := range exclusions(o, caps) {
		if closes, _ := all.try(r, caps); closes {
			return fmt.Sprintf(`%s; to keep them out of that %s altogether, add the rule "%s"`, obstacle, domain, r.text), r.text
		}
	}
	if late := xslices.Filter(o.latecomers(), (*population).skipsScheduler); len(late) > 0 {
		return fmt.Sprintf(`the nodeName of %s takes its pods past the scheduler, so no rule holds them: choose their node with "@" instead`, late[0].Workload), ""
	}
	if all.steps.Spent() {
		obstacle = "the search for a rule that closes this has run out of steps"
	}
	return obstacle + `; run fewer of those pods, or give them nodes of their own with "@"`, ""
}

// addAfter is the fix that writes a required rule on the line after another, and lines it up with that.
func addAfter(c constraint, rule string) diag.Fix {
	if rule == "" || !c.FromRule || c.compiling {
		return diag.Fix{}
	}
	src := c.At.Source
	line := src.Line(c.At.Line())
	text := textfile.LineEnd(src.Text) + src.Text[line.Start:c.At.Start] + strings.TrimPrefix(rule, "required: ")
	return offer(`add the rule "`+rule+`"`, src.Span(line.End, line.End).Replace(text))
}

// proposal is a rule that is not in the file.
type proposal struct {
	ir.Rule
	text string
}

// propose makes a rule with the clauses of a cap. The text names the domain even if it is a node, for there may be a "default per".
func (o *overflow) propose(primary selector.Set, primaryText string, kind relation.Kind, operand string, keys []string) *proposal {
	r := &proposal{Rule: ir.Rule{Primary: primary}}
	r.Constraint = ir.Constraint{Origin: &ir.Origin{At: o.At, FromRule: true}, Relation: kind, TopologyKey: o.TopologyKey}
	r.Selector, r.MatchLabelKeys = o.Selector, keys
	if kind == relation.Max {
		r.MaxSkew, r.IgnoreAffinity = o.MaxSkew, true
	}
	words := []string{operand, "per", selector.NodeKey(o.TopologyKey)}
	for _, key := range keys {
		if key == "revision" {
			key = strconv.Quote(key)
		}
		words = append(words, "same", key)
	}
	r.text = ir.Predicate{Level: "required:", Relation: kind, Rest: strings.Join(words, " ")}.Rule(primaryText)
	return r
}

// counterCaps returns caps for all the pods that are counted, and then for just those that lack one.
func (all *census) counterCaps(o *overflow, caps []constraint) (rules []*proposal) {
	unchecked := xslices.Map(o.latecomers(), func(p *population) *ir.Workload { return p.Workload })
	for _, c := range xslices.UniqueBy(caps, func(c constraint) [3]string {
		return [3]string{c.In(c.owner.AnyPod()).Pods.ID(), c.owner.Namespace, c.owner.Overlay}
	}) {
		if counted := c.In(c.owner.AnyPod()).Pods; len(counted) > 0 {
			for _, one := range all.crowdOf(c, counted, c.owner.Namespace).cohorts {
				if one.unchecked {
					unchecked = append(unchecked, one.Workload)
				}
			}
		}
	}
	keys, spelling, most := sameKeys(o.constraint), o.Program.Spelling(), strconv.Itoa(int(o.MaxSkew))
	for _, primary := range []selector.Set{o.Selector, primaryFor(unchecked)} {
		// A pod without a label after "same" would count the pods of every value, which do not count it.
		if primary, _ = primary.And(selector.Of(xslices.Map(keys, selector.Exists)...)); len(primary) == 0 {
			continue
		}
		// The second takes the place of a higher cap that the pods have on themselves.
		onAll := o.propose(primary, spelling.Set(primary), relation.Max, most+" of "+spelling.Set(o.Selector), keys)
		onSelf := o.propose(primary, spelling.Set(primary), relation.Max, most, nil)
		onSelf.Self = &ir.SelfSplit{Own: selector.All()}
		rules = append(rules, onAll, onSelf)
	}
	return rules
}

// exclusions returns anti-affinities for the owners of the caps. The first leaves an owner's own replicas to the cap, if that counts them.
func exclusions(o *overflow, caps []constraint) []*proposal {
	owners, spelling := xslices.Map(caps, func(c constraint) *ir.Workload { return c.owner }), o.Program.Spelling()
	primary := primaryFor(owners)
	text := spelling.Set(primary)
	if r := o.rules[o.Origin]; r != nil && r.Self == nil {
		primary, text = r.Primary, r.PrimaryAt.Text()
	}
	keys, counted := sameKeys(o.constraint), spelling.Set(o.Selector)
	if o.Target.Version.Lacks(kube.TermMatchLabelKeys) {
		keys = nil
	}
	fromAll := o.propose(primary, text, relation.PodAntiAffinity, counted, keys)
	if !slices.ContainsFunc(owners, func(w *ir.Workload) bool { return o.Selector.Matches(w.Labels) }) {
		return []*proposal{fromAll}
	}
	if len(o.Selector.Split()) > 1 {
		counted = "(" + counted + ")"
	}
	fromOthers := o.propose(primary, text, relation.PodAntiAffinity, counted+" and not self", keys)
	fromOthers.Self = &ir.SelfSplit{Others: o.Selector}
	return []*proposal{fromOthers, fromAll}
}

// primaryFor returns a selector of the workloads, or of nothing if they are too many to list.
func primaryFor(workloads []*ir.Workload) selector.Set {
	primary, _ := selector.Or(xslices.Map(workloads, func(w *ir.Workload) selector.Set {
		if w.Self == nil {
			return nil
		}
		return selector.Set{w.Self}
	})...)
	return primary
}

// try reports whether a rule would compile, and leave neither the caps nor itself one-sided. If it would not compile, it may say why.
func (all *census) try(r *proposal, caps []constraint) (closes bool, obstacle string) {
	p := caps[0].project
	if r.Relation == relation.PodAntiAffinity && refusedByPlugin(p.Target, r.TopologyKey) {
		return false, ""
	}
	trial := &census{of: all.of, added: map[*ir.Workload]*ir.Constraint{}, crowds: map[crowdKey]crowd{}, steps: all.steps}
	involved, caps := xslices.Map(caps, func(c constraint) *ir.Workload { return c.owner }), slices.Clip(caps)
	for _, w := range pickedBy(p, r.Primary, all.steps) {
		var log ir.Log
		c := r.Bind(w, &log)
		if c == nil || len(log.Found) > 0 {
			return false, ""
		}
		if obstacle := refusal(w, c); obstacle != "" {
			return false, obstacle
		}
		trial.added[w], involved = c, append(involved, w)
		if c.Relation == relation.Max {
			caps = append(caps, constraint{c, w, p})
		}
	}
	if trial.firstOverflow(caps) != nil || all.steps.Spent() {
		return false, ""
	}
	if involved = all.withPartners(p, involved); trial.conflicts(p.ctx, involved) > all.conflicts(p.ctx, involved) {
		return false, "a cap on those pods would conflict with their other constraints"
	}
	return !all.steps.Spent(), ""
}

// refusal says why a workload cannot be given a constraint, if it cannot.
func refusal(w *ir.Workload, c *ir.Constraint) string {
	field := kube.PodAntiAffinity
	if c.Relation == relation.Max {
		field = kube.TopologySpreadConstraints
	}
	if _, has := w.Layout.Fields[field]; !has || w.Platform != nil {
		return fmt.Sprintf("%s has no field for a cap", w)
	}
	if clashes(w.Constraints, c) {
		return fmt.Sprintf("%s has another spread or cap per %s, and Kubernetes allows no second", w, ir.DomainNoun(c.TopologyKey))
	}
	return ""
}

// withPartners adds the workloads that some must be near, and those that these must be near in turn.
func (all *census) withPartners(p *project, workloads []*ir.Workload) []*ir.Workload {
	var reached []*ir.Workload
	seen := map[*ir.Workload]bool{}
	for i := 0; i < len(workloads) && all.steps.Spend(1); i++ {
		w := workloads[i]
		if seen[w] {
			continue
		}
		seen[w], reached = true, append(reached, w)
		for _, c := range w.Constraints {
			if attracts(c) {
				workloads = append(workloads, pickedBy(p, c.Selector, all.steps)...)
			}
		}
	}
	return reached
}

// conflicts counts what the search for conflicts finds among some workloads.
func (all *census) conflicts(ctx context.Context, workloads []*ir.Workload) int {
	const stepsEach = 20
	if !all.steps.Spend(stepsEach * len(workloads)) {
		return 0
	}
	given := xslices.Map(workloads, func(w *ir.Workload) *ir.Workload {
		w, constraints := new(*w), all.constraintsOf(w)
		w.Constraints = constraints
		return w
	})
	conflicts, warnings := countFindings(ctx, ir.NoRules, given)
	return conflicts + warnings
}

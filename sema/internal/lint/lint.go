// Package lint finds the mistakes that show only when workloads are seen together, or beside the rules.
// It judges constraints, so a rule and a hand-written term are treated alike.
package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
)

// Check returns the lints for inputs that are taken to be a whole deployment.
func Check(p *driver.Project) diag.List { return (&linter{Project: p}).run() }

// Compile returns the lints of the rules alone, for inputs that may be one file of many.
// The rules were applied only to the selected workloads, if any are.
func Compile(p *driver.Project, selected []string) diag.List {
	return (&linter{Project: p, compiling: true, selected: selected}).run()
}

type linter struct {
	*driver.Project
	compiling bool
	selected  []string

	pods     pods
	rules    map[*ir.Origin]*ir.Rule
	caught   map[query][]*ir.Workload
	searches int // for the nearest labels
	reported map[topic]bool
	found    diag.List
}

// use is a constraint on one workload.
type use struct {
	*ir.Constraint
	owner *ir.Workload
}

// topic is what gets one finding, however many workloads a rule applies to.
type topic struct {
	code code.Code
	at   diag.Span
}

func (l *linter) run() diag.List {
	if l.Alone || l.Broken { // what is missing could be the very pod that is looked for
		return nil
	}
	l.pods = pods{all: l.Workloads}
	l.rules, l.caught, l.reported = map[*ir.Origin]*ir.Rule{}, map[query][]*ir.Workload{}, map[topic]bool{}
	for _, r := range l.Program.Rules() {
		l.rules[r.Origin] = r
	}
	l.unknownNamespaces()
	l.unmatchedRules()
	partners := newPartners(l)
	for _, w := range l.Workloads {
		for _, c := range w.Constraints {
			if c.Relation == ir.On || c.Relation == ir.Tolerate || len(c.Selector) == 0 || l.compiling && !c.FromRule {
				continue
			}
			u := use{c, w}
			partners.look(u)
			l.bystander(u)
			l.revisions(u)
		}
	}
	partners.report()
	return l.found
}

// first reports whether a place has yet to get a finding of the kind, and takes it that it now does.
func (l *linter) first(c code.Code, at diag.Span) bool {
	if l.reported[topic{c, at}] {
		return false
	}
	l.reported[topic{c, at}] = true
	return true
}

// add reports a finding about a constraint, and shows the workload if the constraint is not written in it.
func (l *linter) add(u use, d diag.Diagnostic) {
	if u.FromRule {
		d = d.WithRelated(u.owner.At, "applied to %s", u.owner)
	}
	l.found.Add(d)
}

// target is the place of what a constraint selects.
func (l *linter) target(u use) diag.Span {
	if r := l.rules[u.Origin]; r != nil && r.TargetAt.Source != nil {
		return r.TargetAt
	}
	return u.At
}

// either picks the words for a rule, or those for a hand-written term.
func (u use) either(rule, byHand string) string {
	if u.FromRule {
		return rule
	}
	return byHand
}

func (u use) perRevision() bool {
	return u.owner.Kind.RevisionLabel != "" && slices.Contains(u.MatchLabelKeys, u.owner.Kind.RevisionLabel)
}

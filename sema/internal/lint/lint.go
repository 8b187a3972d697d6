// Package lint finds the mistakes that show only when workloads are seen together, or beside the rules.
// It judges constraints, so a rule and a hand-written term are treated alike.
package lint

import (
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/sema/internal/lint/fieldlint"
	kuscialint "github.com/sclc/sclc/sema/internal/lint/kuscia"
)

// Linter runs the lints over one project.
type Linter struct {
	compiling bool
	outlines  driver.Collector[kuscia.Outline]
	templates driver.Collector[kuscialint.Ruled]
}

// ForCheck returns a linter for inputs that are taken to be a whole deployment.
func ForCheck() *Linter { return &Linter{} }

// ForCompile returns a linter that judges only what the rules do, for inputs that may be one file of many.
func ForCompile() *Linter { return &Linter{compiling: true} }

// Document lints what can be judged only while a document's tree is at hand.
func (l *Linter) Document(d *driver.Document) {
	l.templates.Add(d, kuscialint.RuledTemplates(d)...)
	if l.compiling {
		return
	}
	d.Merge(fieldlint.Objects(d.Objects))
	outlines, found := kuscialint.Document(d.Tree.Root(), d.Objects, !d.File.InFolder)
	l.outlines.Add(d, outlines...)
	d.Found.Add(found...)
}

// Project lints the workloads together, once Document has seen every document.
func (l *Linter) Project(ctx context.Context, p *driver.Project) *ir.Log {
	all := &linter{Project: p, compiling: l.compiling}
	all.run(ctx)
	all.log.Found.Add(kuscialint.Placement(p.Workloads, l.templates.All(p))...)
	if !p.Broken { // what is missing could define the very name
		all.log.Found.Add(kuscialint.Across(l.outlines.All(p))...)
	}
	return &all.log
}

type linter struct {
	*driver.Project
	compiling bool

	pods     pods
	rules    map[*ir.Origin]*ir.Rule
	caught   map[query][]*ir.Workload
	searches int // for the nearest labels
	reported map[topic]bool
	log      ir.Log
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

func (l *linter) run(ctx context.Context) {
	if l.RulesOnly || l.Broken { // what is missing could be the very pod that is looked for
		return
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
		if ctx.Err() != nil {
			return
		}
		for _, c := range w.Constraints {
			if c.Relation == relation.NodeAffinity || c.Relation == relation.Toleration || len(c.Selector) == 0 || l.compiling && !c.FromRule {
				continue
			}
			u := use{c, w}
			partners.look(u)
			l.bystander(u)
			l.revisions(u)
		}
	}
	partners.report()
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
func (l *linter) add(u use, d diag.Diagnostic) { l.log.Found.Add(u.about(d)) }

func (u use) about(d diag.Diagnostic) diag.Diagnostic {
	if u.FromRule {
		d = d.WithRelated(u.owner.At, "applied to %s", u.owner)
	}
	return d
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

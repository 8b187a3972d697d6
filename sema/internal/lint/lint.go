// Package lint finds the mistakes that are no conflict. Each check is one place: a Go file declares it and holds its
// logic and words, CODE.md explains it, and CODE.txtar tests it. registry.go lists the checks.
package lint

import (
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// Check is one lint, or a few that share their logic. Its hooks are optional. The first four are called from several
// goroutines, and what they keep for the Project hook goes in a driver.Collector.
type Check struct {
	Codes   []code.Code
	Compile bool // its Document, Rule, Constraint and Project hooks run for a compile too
	// About, if it is set, spares a compile the check unless it has a rule of one of these relations.
	About []relation.Kind

	Document    hook[*driver.Document] // with all of its objects, workloads or not
	Fields      hook[*fields]          // the placement fields of one pod template, as they are written
	Kuscia      hook[*kusciaObject]
	Application hook[*application] // of each AppImage, and at last the one that the bare templates make together
	Run         hook[*run]         // each KusciaDeployment and task, once all the AppImages are known
	Rule        hook[rule]         // each, even with no manifests; for a compile, those that apply to a workload
	Constraint  hook[constraint]   // each that selects pods, on each workload; for a compile, those of rules alone
	Project     hook[*project]     // after all the others
	Offers      hook[*project]     // after that, to give fixes to the findings of a Fields hook; see offerLate
}

type hook[T any] func(T)

func (h hook[T]) call(args ...T) {
	if h != nil {
		for _, arg := range args {
			h(arg)
		}
	}
}

// inTurn returns a hook that calls each of several.
func inTurn[T any](hooks ...hook[T]) hook[T] {
	return func(arg T) {
		for _, h := range hooks {
			h(arg)
		}
	}
}

type Linter struct {
	compiling bool
	offers    bool // findings come with the fixes that are for the user to choose
	checks    []Check
	kuscia    kusciaInputs
}

// ForCheck returns a linter for inputs that are taken to be a whole deployment.
func ForCheck() *Linter { return &Linter{offers: true, checks: Checks()} }

// WithoutOffers has the linter spare itself the fixes that must be tried on the workloads. None of those is safe.
func (l *Linter) WithoutOffers() *Linter {
	l.offers = false
	return l
}

// ForCompile returns a linter that judges only what the rules do, for inputs that may be one file of many.
func ForCompile(hasRule func(relation.Kind) bool) *Linter {
	return &Linter{compiling: true, offers: true, checks: xslices.Filter(Checks(), func(c Check) bool {
		return c.Compile && (c.About == nil || slices.ContainsFunc(c.About, hasRule))
	})}
}

// Document lints what can be judged only while a document's tree is at hand.
func (l *Linter) Document(d *driver.Document) {
	var templates []*fields
	var objects []*kusciaObject
	if !l.compiling {
		templates = walkTemplates(d)
		objects = decodeKuscia(d)
	}
	images := l.kuscia.collect(d, objects)
	for _, check := range l.checks {
		check.Document.call(d)
		check.Fields.call(templates...)
		check.Kuscia.call(objects...)
		check.Application.call(images...)
	}
}

// Project lints the workloads together, once Document has seen every document.
func (l *Linter) Project(ctx context.Context, loaded *driver.Project) *ir.Log {
	p := &project{Project: loaded, ctx: ctx, compiling: l.compiling, offers: l.offers, rules: map[*ir.Origin]*ir.Rule{}, reported: map[finding]bool{}}
	for _, r := range p.Program.Rules() {
		p.rules[r.Origin] = r
		if !l.compiling || p.Matched[r.Number] {
			for i := range l.checks {
				l.checks[i].Rule.call(rule{r, p})
			}
		}
	}
	if p.RulesOnly || p.Broken && len(p.Workloads) == 0 { // all that could be said follows from the faults
		return &p.log
	}
	var ofBare diag.List
	bare := joinApplications(l.kuscia.bare.All(loaded), &ofBare)
	for _, w := range p.Workloads {
		if ctx.Err() == nil {
			l.workload(p, w)
		}
	}
	l.kuscia.eachRun(ctx, p, func(r *run) {
		for _, check := range l.checks {
			check.Run.call(r)
		}
	})
	for _, check := range l.checks {
		check.Application.call(bare)
		if ctx.Err() == nil {
			check.Project.call(p)
		}
		if l.offers {
			check.Offers.call(p)
		}
	}
	p.log.Found.Add(xslices.Map(ofBare, p.Gaps.Doubt)...) // any document may be a part of that application
	return &p.log
}

func (l *Linter) workload(p *project, w *ir.Workload) {
	for _, c := range w.Constraints {
		if c.Relation != relation.NodeAffinity && len(c.Selector) > 0 && c.Operator == "" && (c.FromRule || !l.compiling) {
			for i := range l.checks {
				l.checks[i].Constraint.call(constraint{c, w, p})
			}
		}
	}
}

type project struct {
	*driver.Project
	ctx       context.Context
	compiling bool
	offers    bool
	log       ir.Log
	rules     map[*ir.Origin]*ir.Rule
	reported  map[finding]bool
	pods      *podIndex          // see index
	bases     map[[2]string]bool // by kind and name; see hasBase
	compared  int                // by nearest
	fixing    *fixer             // see fixer
}

type finding struct {
	code code.Code
	at   diag.Span
}

// once is true the first time that it is asked about a code and a place, so that a rule gets one finding however
// many workloads it applies to.
func (p *project) once(c code.Code, at diag.Span) bool {
	if p.reported[finding{c, at}] {
		return false
	}
	p.reported[finding{c, at}] = true
	return true
}

// withOffer gives a finding a fix that is for the user to choose, if such fixes are wanted.
func (p *project) withOffer(d diag.Diagnostic, fix func() diag.Fix) diag.Diagnostic {
	if !p.offers {
		return d
	}
	return d.WithFix(fix())
}

type rule struct {
	*ir.Rule
	*project
}

type constraint struct {
	*ir.Constraint
	owner *ir.Workload
	*project
}

// once is project.once, and notes that the owner's build has the finding. There is none in a file that is excluded.
func (c constraint) once(found code.Code, at diag.Span) bool {
	c.Overlays.Sight(c.owner.Overlay, found, at)
	c.Overlays.Sight(c.owner.Overlay, found, c.targetSpan())
	return !c.Overlays.Excludes(at) && c.project.once(found, at)
}

// isDeployedWith reports whether another workload is known to run beside the owner. Those of two builds are not.
func (c constraint) isDeployedWith(other *ir.Workload) bool { return other.Overlay == c.owner.Overlay }

// withOwner has a finding show the workload, unless the constraint is written in it.
func (c constraint) withOwner(d diag.Diagnostic) diag.Diagnostic {
	if c.FromRule {
		d.Related = append(d.Related, c.owner.AppliedTo())
	}
	return d
}

func (c constraint) report(d diag.Diagnostic) { c.log.Found.Add(c.withOwner(d)) }

func (c constraint) targetSpan() diag.Span {
	if r := c.rules[c.Origin]; r != nil && r.TargetAt.Source != nil {
		return r.TargetAt
	}
	return c.At
}

// quote spells a selector as the rules would, or with every key for a hand-written term.
func (c constraint) quote(s selector.Set) string {
	if c.FromRule {
		return spell.Quote(c.Program.Spelling().Set(s))
	}
	return spell.Quote(selector.Spelling{}.Set(s))
}

// wording picks the words for a rule, or those for a hand-written term. An edit of a generated one would not outlast the next compile.
func (c constraint) wording(rule, handWritten string) string {
	if c.FromRule || c.Generated {
		return rule
	}
	return handWritten
}

// canMatchRevision reports whether the target would keep "same revision" on a constraint like this one.
func (c constraint) canMatchRevision() bool {
	return !c.Target.Version.Lacks(kube.MatchLabelKeys(c.Relation.IsSpread()))
}

func (c constraint) perRevision() bool {
	return c.owner.Kind.RevisionLabel != "" && slices.Contains(c.MatchLabelKeys, c.owner.Kind.RevisionLabel)
}

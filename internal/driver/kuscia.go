package driver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/manifest"
)

// deploymentName is the label by which Kuscia has every pod term select the pod's own replicas.
const deploymentName = kuscia.Group + "/deployment-name"

// kusciaTemplate binds rules to a template as Kuscia will treat them, and says what Kuscia drops or rewrites.
type kusciaTemplate struct {
	*manifest.Template
	nameKey string // the label that a bare name stands for
	found   *diag.List
	own     selector.Label
	ruled   bool
}

func newKusciaTemplate(t *manifest.Template, program *ir.Program, found *diag.List) *kusciaTemplate {
	k := &kusciaTemplate{Template: t, nameKey: program.Spelling().Bare, found: found, own: selector.Label{Key: deploymentName, Value: t.String()}}
	for _, c := range t.Constraints { // no one shares these yet
		switch {
		case c.Relation != ir.Near && c.Relation != ir.Apart:
		case len(c.Selector) == 0 || k.namesItselfAlone(c.Selector):
			k.implicit(c)
		default:
			found.Add(k.rewritten(c))
		}
	}
	return k
}

func (k *kusciaTemplate) implicit(c *ir.Constraint) {
	c.ImplicitSelector, c.Selector = true, selector.Set{selector.Labels{k.own}.Term()}
}

func (k *kusciaTemplate) rewritten(c *ir.Constraint) diag.Diagnostic {
	return code.KusciaRewrites.Warning(c.At, "Kuscia replaces every pod selector with the template's own, so on %s this will be about its own pods", k.Workload).
		WithHelp(`aim it at self to say so; to steer by other pods, label nodes and use "@"`)
}

func (k *kusciaTemplate) namesItselfAlone(pods selector.Set) bool {
	if len(pods) != 1 || len(pods.Split()) > 1 || !k.PickedBy(pods[0], k.Labels) {
		return false
	}
	_, named := pods[0].Anchor()
	if !k.Kind.Kuscia { // any other label may be on workloads that are not in sight
		named = pods[0].Get(k.nameKey).Lists() || k.Self != nil && pods[0].Within(k.Self)
	}
	return named && !slices.ContainsFunc(k.Object.Templates, func(other *manifest.Template) bool {
		return other != k.Template && other.Namespace == k.Namespace && other.PickedBy(pods[0], other.Labels)
	})
}

// bind returns the constraint to write, or nil if Kuscia has no field for it.
func (k *kusciaTemplate) bind(r *ir.Rule) *ir.Constraint {
	if what := unsupported(r); what != "" {
		fault := code.KusciaUnsupported.Error(r.At, "Kuscia's templates have no field for %s", what)
		if r.Preferred {
			fault = code.KusciaUnsupported.Warning(r.At, "Kuscia's templates have no field for %s, so this rule is left out of them", what)
		}
		k.found.Add(fault.WithRelated(k.At, "applied to %s", k.Workload).
			WithHelp(`Kuscia keeps "@", and "&" and "^" with self; "^ self" is the nearest thing to a spread`))
		return nil
	}
	if r.Relation == ir.On {
		k.ruled = k.ruled || !r.Selector.IsAll()
		return &r.Constraint
	}
	k.ruled = true
	if r.Self != nil && r.Self.Own.IsAll() && len(r.Self.Others) == 0 || r.Self == nil && k.namesItselfAlone(r.Selector) {
		c := r.WithSelector(nil)
		k.implicit(c)
		return c
	}
	k.found.Add(k.rewritten(&r.Constraint))
	return r.Bind(k.Workload, k.found)
}

func unsupported(r *ir.Rule) string {
	switch {
	case r.MinDomains == ir.Cap:
		return `"max"`
	case r.Relation == ir.Spread:
		return `"spread"`
	case r.Relation == ir.Tolerate:
		return `"tolerates"`
	case len(r.MatchLabelKeys) > 0:
		return `"same"`
	case len(r.MismatchLabelKeys) > 0:
		return `"other"`
	}
	return ""
}

// finish leaves the workload as Kuscia will run it, for the prover to judge.
func (k *kusciaTemplate) finish() {
	var kept []*ir.Constraint
	for _, c := range k.Constraints {
		if c.Relation == ir.Near || c.Relation == ir.Apart {
			c = c.WithSelector(nil)
			c.MatchLabelKeys, c.MismatchLabelKeys = nil, nil
			k.implicit(c)
		}
		if c.Relation != ir.Spread && c.Relation != ir.Tolerate {
			kept = append(kept, c)
		}
	}
	k.Constraints, k.Labels, k.Rollout = kept, k.Labels.With(k.own.Key, k.own.Value), nil
	if k.ruled && k.Kind.Name != "KusciaDeployment" {
		k.found.Add(code.KusciaAffinity.Note(k.At, "Kuscia uses affinity only for a KusciaDeployment; the pods of a task or a job get none"))
	}
	optedOut := k.Object.Node.Get("metadata", "annotations", kuscia.Group+"/affinity-mode").Text() == "none"
	if k.ruled && !k.Spec.Get("affinity").Exists() && !optedOut {
		k.found.Add(code.KusciaAffinity.Note(k.At, "the first affinity that a template gets replaces Kuscia's default, which is a wish to keep replicas on different nodes").
			WithHelp(`to keep that wish, add a rule such as "preferred:100 * ^ self"`))
	}
}

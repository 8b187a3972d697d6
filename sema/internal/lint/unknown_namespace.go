package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

const unknownNamespace code.Code = "unknown-namespace"

var unknownNamespaceCheck = Check{Codes: []code.Code{unknownNamespace}, Compile: true, Project: checkUnknownNamespaces}

// checkUnknownNamespaces reports the rules whose match depends on a namespace that is not known.
func checkUnknownNamespaces(p *project) {
	byNamespace := slices.DeleteFunc(slices.Clone(p.Program.Rules()), func(r *ir.Rule) bool { return !r.Primary.Names(selector.NamespaceField) })
	if len(byNamespace) == 0 {
		return
	}
	var census selector.Census // of the workloads with no namespace
	identities := make([]selector.Labels, len(p.Workloads))
	for i, w := range p.Workloads {
		if identity := p.selectedIdentity(w); identity != nil && w.Namespace == "" && !w.IsPatch {
			identities[i] = identity
			census.Add(i, identity)
		}
	}
	for _, r := range byNamespace {
		i := undecided(r.Primary, &census, identities)
		if i < 0 || !p.once(unknownNamespace, r.PrimaryAt) {
			continue
		}
		w := p.Workloads[i]
		outcome := "is not applied"
		if r.Primary.Matches(identities[i]) {
			outcome = "is applied"
		}
		p.log.Found.Add(unknownNamespace.Note(r.PrimaryAt, "this rule picks by namespace, and that of %s is not known, so the rule %s to it", w, outcome).
			WithRelated(w.At, "names no namespace").WithHelp("give the namespace with -n, or write metadata.namespace"))
	}
}

// undecided returns a workload that a primary matches in some namespaces but not in all, or -1.
func undecided(primary selector.Set, census *selector.Census, identities []selector.Labels) int {
	regardless := slices.DeleteFunc(slices.Clone(primary), func(t selector.Term) bool { return t.Names(selector.NamespaceField) })
	for _, t := range primary {
		if !t.Names(selector.NamespaceField) {
			continue
		}
		rest := t.Without(selector.NamespaceField)
		for _, i := range census.Candidates(rest) {
			if rest.Matches(identities[i]) && !regardless.Matches(identities[i]) {
				return i
			}
		}
	}
	return -1
}

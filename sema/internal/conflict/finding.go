package conflict

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

// finding is a question that was answered no, with the minimal reasons.
type finding struct {
	code     code.Code
	severity diag.Severity
	pod      *pod
	subject  *subject // nil if the pod cannot be placed at all
	*trace
	waiting []*pod // that fail only because this pod does
	alike   []*pod // that fail for the same reasons
	core    []*ir.Origin
}

// subject is what a narrower question was about.
type subject struct {
	demand       *demand
	alternative  selector.Term
	rival        *pod
	room, wanted int
}

// report words the findings, but for those that another has told already: with the same constraints, or with fewer.
func report(findings []*finding, spelling selector.Spelling) (found Result) {
	for _, f := range findings {
		f.core = f.origins()
		// An imagined pod exists only because some rule speaks of it.
		if by := f.pod.spokenBy; len(by) > 0 && !slices.ContainsFunc(by, func(o *ir.Origin) bool { return slices.Contains(f.core, o) }) {
			f.core = append(f.core, by[0])
		}
	}
	slices.SortStableFunc(findings, func(a, b *finding) int {
		if a.severity != b.severity {
			return len(a.severity) - len(b.severity) // errors first
		}
		return len(a.core) - len(b.core)
	})
	var kept []*finding
	told := map[*ir.Origin][]*finding{} // by the last constraint of their core
	for _, f := range findings {
		if earlier := f.toldBy(told); earlier == nil {
			last := f.core[len(f.core)-1]
			kept, told[last] = append(kept, f), append(told[last], f)
		} else if earlier.subject == nil && f.subject == nil && (earlier.pod.workload == nil) == (f.pod.workload == nil) {
			earlier.alike, earlier.waiting = append(earlier.alike, f.pod), append(earlier.waiting, f.waiting...)
		}
	}
	for _, f := range kept {
		d := teller{f, spelling}.diagnostic()
		if f.severity == diag.Error {
			found.Conflicts = append(found.Conflicts, ir.Conflict{Diagnostic: d, Origins: f.core})
		} else {
			found.Warnings.Add(d)
		}
	}
	return found
}

func (f *finding) toldBy(told map[*ir.Origin][]*finding) *finding {
	has := make(map[*ir.Origin]bool, len(f.core))
	for _, o := range f.core {
		has[o] = true
	}
	for _, o := range f.core {
		for _, earlier := range told[o] {
			same := earlier.severity == diag.Error || earlier.code == f.code && earlier.subject.sameAs(f.subject) ||
				earlier.code == code.SingleReplica && f.code == code.OrderDependent
			if same && !slices.ContainsFunc(earlier.core, func(o *ir.Origin) bool { return !has[o] }) {
				return earlier
			}
		}
	}
	return nil
}

func (s *subject) sameAs(other *subject) bool {
	return s == nil || other == nil || s.alternative.ID() == other.alternative.ID()
}

package lint

import (
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
)

const overlappingBudgets code.Code = "overlapping-budgets"

// checkOverlappingBudgets gives each budget one finding, with the first workload that an earlier budget selects too.
func checkOverlappingBudgets(r *release, covers []cover) {
	first := map[*member]*ir.DisruptionBudget{}
	for _, c := range covers {
		reported := false
		for _, m := range c.sure {
			switch other := first[m]; {
			case other == nil:
				first[m] = c.DisruptionBudget
			case !reported && (other.Name != c.Name || c.Name == ""): // two of one name are versions of one budget
				reported = true
				r.report(overlappingBudgets.Warning(c.SelectorAt, "the pods of %s are under both %s and %s, and Kubernetes refuses to evict a pod that has two budgets", m.Workload, other, c.DisruptionBudget).
					WithRelated(other.SelectorAt, "the other budget").WithRelated(m.At, "both select the pods of this").
					WithHelp("remove one of the budgets, or narrow its selector"))
			}
		}
	}
}

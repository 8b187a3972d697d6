package report

import (
	"fmt"
	"strings"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/sema"
)

// Summary says in one line what was judged, and what was passed over.
func Summary(seen sema.Seen) string {
	judged := []string{spell.Count(seen.Files, "file")}
	if seen.Overlays > 0 {
		judged = append(judged, spell.Count(seen.Overlays, "overlay"))
	}
	judged = append(judged, spell.Count(seen.Workloads, "workload"), spell.Count(seen.Constraints, "constraint"))
	line := "judged " + spell.List(judged, "and")
	if seen.Blocks > 0 {
		line += "; found " + spell.Count(seen.Blocks, "block") + " of placement for pods that are not declared"
	}
	line += "; passed over " + spell.Count(len(seen.Skipped), "file")
	if len(seen.Skipped) == 0 {
		return line
	}
	byReason := xslices.GroupBy(seen.Skipped, func(s sema.Skipped) sema.Reason { return s.Reason })
	counts := xslices.Map(byReason, func(group []sema.Skipped) string { return fmt.Sprintf("%s: %d", group[0].Reason, len(group)) })
	return line + " (" + strings.Join(counts, ", ") + ")"
}

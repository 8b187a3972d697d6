package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
)

const needsFeatureFlag code.Code = "needs-feature-flag"

var needsFeatureFlagCheck = Check{Codes: []code.Code{needsFeatureFlag}, Compile: true, Project: func(p *project) {
	for _, w := range p.Workloads {
		refusal := w.Layout.Refusal
		if refusal == nil || !slices.ContainsFunc(w.Constraints, func(c *ir.Constraint) bool { return c.FromRule || !p.compiling }) {
			continue
		}
		if !p.Overlays.Excludes(w.At) && p.once(needsFeatureFlag, w.At) {
			p.log.Found.Add(needsFeatureFlag.Note(w.At, "%s %s", w, refusal.What).WithHelp("%s", refusal.Help))
		}
	}
}}

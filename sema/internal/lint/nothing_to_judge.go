package lint

import (
	"slices"
	"sync/atomic"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/manifest"
)

func newNothingToJudgeCheck() Check {
	var sawKuscia atomic.Bool // a job or a config template is judged, and is no workload
	return Check{
		Codes: []code.Code{code.NothingToJudge}, Compile: true,
		Kuscia: func(*kusciaObject) { sawKuscia.Store(true) },
		Project: func(p *project) {
			if len(p.Workloads) == 0 && !p.Broken && !sawKuscia.Load() {
				p.log.Found.Add(nothingToJudge(p.Project))
			}
		},
	}
}

func nothingToJudge(p *driver.Project) diag.Diagnostic {
	at := diag.Span{}
	if len(p.Files) > 0 {
		at = p.Files[0].Source.Span(0, 0)
	}
	d := code.NothingToJudge.Note(at, "there is nothing to judge: the input holds no workload")
	skipped := func(reason driver.Reason) bool {
		return slices.ContainsFunc(p.Skipped, func(s driver.Skipped) bool { return s.Reason == reason })
	}
	switch {
	case len(p.Blocks) > 0:
		d.Span, d.Message = p.Blocks[0].At, "the input holds no workload, so no rule applies and nothing is proved; "+spell.Count(len(p.Blocks), "block")+" of placement, like this, can only be linted"
		return d.WithHelp(`declare the pods with the comment "# %s KEY:VALUE"`, manifest.PodsComment)
	case skipped(driver.Unrendered):
		return d.WithHelp("render the templates first")
	case skipped(driver.Excluded):
		return d.WithHelp("--exclude or a .sclcignore leaves files out, and --format json lists them; a file that is named is always read")
	}
	return d.WithHelp(manifest.NoWorkloadHelp)
}

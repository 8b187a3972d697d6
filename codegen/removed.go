package codegen

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
)

// removedItems is the pass that names each generated item that a compile takes out.
type removedItems struct {
	program *ir.Program
	found   driver.Collector[diag.Diagnostic]
}

func (r *removedItems) visit(d *driver.Document) {
	for _, t := range d.Templates {
		for _, gone := range t.Outcome.Removed {
			what := r.describe(t.Template, gone)
			finding := code.Removed.Note(gone.Node.Span(), "removing %s from %s, since no rule asks for it any more", what, t.Workload).
				WithHelp("if another rules file wrote it, give each file its own --owner")
			if remark, found := manifest.Remark(d.Tree, textOf(gone)); found {
				finding = code.Removed.Warning(gone.Node.Span(), "removing %s from %s, though its comment suggests an edit by hand", what, t.Workload).
					WithRelated(remark, "the comment").WithHelp("no rule asks for it as it stands; to keep it, write that rule or delete the mark")
			}
			r.found.Add(d, finding)
		}
	}
}

// textOf returns the lines of what goes. Within a generated term, those include the comments above an expression.
func textOf(gone lower.Removal) diag.Span {
	text := gone.Text
	if term := gone.Term; term != nil && term.Mark != "" && term.Node.Contains(gone.Node) {
		if i := slices.IndexFunc(term.Expressions, func(e manifest.Item) bool { return e.Node == gone.Node }); i > 0 {
			text.Start = term.Expressions[i-1].Text.End
		} else {
			text.Start = min(text.Start, text.Source.Line(term.Node.Span().Line()).End)
		}
	}
	return text
}

// describe says an item as the rule that would bring it back.
func (r *removedItems) describe(t *manifest.Template, gone lower.Removal) string {
	var c *ir.Constraint
	var flaw string
	if gone.Term != nil {
		c, flaw = manifest.ReadExpression(gone.Node)
	} else {
		c, flaw = t.ReadExactly(gone.List, gone.Node)
	}
	if c == nil {
		return string(gone.Node.Value().AppendFlow(nil)) + " (" + flaw + ")"
	}
	if t.Platform != nil && t.Platform.OwnSelector != "" && c.Relation.IsPodTerm() && len(c.Selector) == 0 {
		c.Selector = selector.Set{t.Self}
	}
	spelling := cmp.Or(r.program, ir.NoRules).Spelling()
	primary := selector.In(selector.NameField, t.Name)
	if name, ok := t.Labels.Get(spelling.NameKey); ok {
		primary = selector.In(spelling.NameKey, name)
	}
	rule := `"` + c.Predicate(t.Workload, spelling).Rule(spelling.Term(selector.Term{primary})) + `"`
	if flaw = cmp.Or(flaw, c.WhyInexpressible()); flaw != "" {
		return rule + " (roughly: " + flaw + ")"
	}
	return rule
}

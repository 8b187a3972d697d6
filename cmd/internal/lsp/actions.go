package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/fixer"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// codeActions offers the fixes of the findings in a range, and all the safe ones of the document as one.
func (r request) codeActions(ctx context.Context) (json.RawMessage, error) {
	if r.Range == nil {
		return nil, badParams("the params have no range")
	}
	actions := []codeAction{}
	if r.document.stale || !r.wants(quickFix) && !r.wants(fixAll) {
		return json.Marshal(actions)
	}
	var found []finding
	for _, uri := range slices.Sorted(maps.Keys(r.jobs)) {
		if uri == r.document.uri || r.document.isManifest() {
			result, err := r.analysisOf(ctx, r.jobs[uri])
			if err != nil {
				return nil, err
			}
			found = append(found, result.shown[r.document.uri]...)
		}
	}
	e := r.editor()
	if found = withoutRepeats(found); r.wants(quickFix) {
		actions = append(actions, e.quickFixes(found, *r.Range)...)
	}
	if r.wants(fixAll) {
		actions = append(actions, e.fixAll(found, r.document)...)
	}
	return json.Marshal(actions)
}

// wants reports whether the editor has asked for a kind, or for one that it belongs to.
func (r request) wants(kind string) bool {
	return len(r.Context.Only) == 0 || slices.ContainsFunc(r.Context.Only, func(only string) bool {
		return only == "" || only == kind || strings.HasPrefix(kind, only+".")
	})
}

// analysisOf waits for a job, and does it anew if it was dropped or the disk has outdated it.
func (r request) analysisOf(ctx context.Context, j *job) (*analysis, error) {
	select {
	case <-j.ctx.Done():
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if result := j.result.Load(); result != nil && result.isCurrent() {
		return result, nil
	}
	again := r.server.newJob(ctx, j.document, r.open, j.folders)
	defer again.end()
	return r.server.analyse(ctx, again.query())
}

// quickFixes leaves out a fix that cannot be made for certain.
func (e editor) quickFixes(found []finding, in textRange) (actions []codeAction) {
	for _, f := range xslices.Filter(found, func(f finding) bool { return f.Range.touches(in) }) {
		for _, fix := range f.source.Fixes {
			if edit, err := e.workspaceEdit(fix.Edits); err == nil {
				actions = append(actions, codeAction{fix.Title, quickFix, []diagnostic{f.diagnostic}, fix.Safe, edit})
			}
		}
	}
	return actions
}

// fixAll keeps to one document, since editors run it unasked when that is saved.
func (e editor) fixAll(found []finding, d *document) []codeAction {
	isElsewhere := func(edit diag.Edit) bool { return e.document(edit.Span.Source).uri != d.uri }
	var fixes []diag.Fix
	var fixed []finding
	var src *diag.Source
	for _, f := range found {
		if !fixer.HasSafeFix(f.source) || slices.ContainsFunc(f.source.Fixes[0].Edits, isElsewhere) {
			continue
		}
		fix := f.source.Fixes[0]
		src = cmp.Or(src, fix.Edits[0].Span.Source) // each analysis has its own of a manifest, which would hide an overlap
		fix.Edits = xslices.Map(fix.Edits, func(edit diag.Edit) diag.Edit { return src.Span(edit.Span.Start, edit.Span.End).Replace(edit.Text) })
		fixes, fixed = append(fixes, fix), append(fixed, f)
	}
	action := codeAction{Kind: fixAll}
	var edits []diag.Edit
	_, made := diag.Apply(fixes)
	for i, fix := range fixes {
		if made[i] {
			edits, action.Diagnostics = append(edits, fix.Edits...), append(action.Diagnostics, fixed[i].diagnostic)
		}
	}
	var err error
	if action.Edit, err = e.workspaceEdit(xslices.Unique(edits)); err != nil || len(edits) == 0 {
		return nil
	}
	action.Title = "make the safe fixes in this file (" + spell.Count(len(action.Diagnostics), "finding") + ")"
	return []codeAction{action}
}

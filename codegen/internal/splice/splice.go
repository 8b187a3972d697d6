// Package splice is the back end that patches the user's own text.
package splice

import (
	"cmp"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/manifest"
)

type BackEnd struct{ InPlace bool }

func (b BackEnd) Pass() driver.Pass { return driver.Pass{AfterBind: b.visit, Edits: true} }

// Finish has no text to return: the output is the files with their edits.
func (BackEnd) Finish(*driver.Project) (string, diag.List) { return "", nil }

func (b BackEnd) visit(d *driver.Document) {
	var last *manifest.Object
	for _, t := range d.Templates {
		// A workload that has been marked and is up to date keeps every byte, its status included.
		if len(t.Rules) > 0 && t.Object != last && (t.Outcome.Changed() || !t.HasStale()) {
			last = t.Object
			last.DropRuntimeState()
		}
	}
	root := d.Tree.Root()
	faults := d.Patch.Resolve(root)
	d.Found.Add(faults...)
	if len(faults) > 0 || d.Patch.IsEmpty() {
		return
	}
	spliced := d.Patch.Splice(d.Tree)
	if (b.InPlace || !spliced.InsertsLinesOnly) && !d.Patch.Verify(d.Tree, spliced.Edits) {
		if fault, stray := textfile.FindLoneCR(d.Tree.Span(0, len(d.Tree.Text))); stray {
			d.Found.Add(fault)
			return
		}
		help := "write its pod spec in plain block style, without tags or explicit keys; or use --emit jsonpatch"
		if !strings.HasSuffix(d.Tree.Text, "\n") { // a block scalar there would gain one
			help = "end the file with a line break; failing that, " + help
		}
		d.Found.Add(code.UnsafeEdit.Error(root.Span(), "this document is laid out in a way that sclc cannot edit without changing more than the rules ask").
			WithHelp("%s", help))
		return
	}
	d.Edits = append(d.Edits, spliced.Edits...)
	for _, alias := range spliced.ExpandedAliases {
		d.Found.Add(code.AliasExpanded.Note(alias, "the anchor of this alias is being changed, so the alias is written out as it was"))
	}
	for _, copied := range spliced.Copies {
		d.Found.Add(code.AliasExpanded.Note(copied.At, "%s is written out here to be changed, so later changes to its anchor will not reach it", cmp.Or(copied.Key, "this alias")))
	}
	if b.InPlace && spliced.CommentLost.Source != nil {
		d.AddOnce(code.Unmarked.Warning(spliced.CommentLost, "JSON and flow style have no room for marks, so a later compile cannot take out what this one adds").
			WithHelp("keep this file as the source and compile with -o, or write it in block YAML"))
	}
}

package importer

import (
	"slices"
	"sort"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/sema"
)

// strip returns the manifests without the items that the rules are to write anew.
func (im *importer) strip() ([]sema.Manifest, diag.List) {
	project := im.load(im.manifests, im.stripDocument)
	data := map[string][]byte{}
	for _, f := range project.Files {
		if len(f.Edits) > 0 {
			data[f.Name] = f.Edited()
		}
	}
	return replaced(im.manifests, data), project.Found
}

func (im *importer) stripDocument(d *driver.Document) {
	var dropped []*item
	for _, o := range d.Objects {
		for _, t := range o.Templates {
			dropped = append(dropped, im.byPlace[placeOf(t.Workload)].drop(t)...)
		}
	}
	if len(dropped) == 0 {
		return
	}
	if faults := d.Patch.Settle(d.Tree.Root()); len(faults) == 0 {
		if edits := d.Patch.Splice(d.Tree).Edits; d.Patch.Verify(d.Tree, edits) {
			d.Edits = append(d.Edits, edits...)
			carryComments(d.File.Source.Text, edits, dropped)
			return
		}
	}
	const why = "its document is laid out in a way that sclc cannot edit safely"
	d.Found.Add(unproved(dropped[0].at, why))
	for _, it := range dropped {
		it.leave(why)
	}
}

func (w *workload) drop(t *manifest.Template) (dropped []*item) {
	for it := range w.taken() {
		if it.comments = nil; !it.pinned {
			dropped = append(dropped, it)
			list := t.ListPatch(it.list).Keep() // so that it is filled again where it stands
			for _, i := range it.indexes {
				list.Index(i).Drop()
			}
		}
	}
	return dropped
}

// carryComments gives each comment that an edit deletes to the item that it stands in or before.
// No imported item has a "#" in a value.
func carryComments(text string, edits []edit.Edit, dropped []*item) {
	slices.SortFunc(dropped, func(a, b *item) int { return a.end - b.end })
	for _, edit := range edits {
		offset := edit.Start
		for line := range strings.Lines(text[edit.Start:edit.End]) {
			if comment := remark(line); comment != "" && !strings.Contains(edit.Text, comment) {
				it := dropped[sort.Search(len(dropped)-1, func(i int) bool { return dropped[i].end > offset })]
				it.comments = append(it.comments, comment)
			}
			offset += len(line)
		}
	}
}

// remark returns a line's comment, without a mark.
func remark(line string) string {
	if manifest.ParseMark(line) != "" {
		line = line[:max(strings.LastIndexByte(line, '#'), 0)]
	}
	if start := strings.IndexByte(line, '#'); start >= 0 {
		return strings.TrimSpace(line[start:])
	}
	return ""
}

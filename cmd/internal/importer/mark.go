package importer

import (
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/sema"
)

// mark returns the manifests with a mark on each imported item, and a warning for each that cannot have one.
func (im *importer) mark(ctx context.Context) (marked []sema.Manifest, unmarked diag.List, err error) {
	edits, items := map[string][]edit.Edit{}, imported(im.items)
	if slices.ContainsFunc(items, func(it *item) bool { return !it.needsOnlyComments }) {
		if unmarked, err = im.markInTrees(ctx, edits); err != nil {
			return nil, nil, err
		}
	}
	for _, it := range items {
		edits[it.at.File()] = append(edits[it.at.File()], it.comments...)
	}
	edited := map[string][]byte{}
	for _, f := range im.files {
		if edits[f.Name] = inOrder(edits[f.Name]); len(edits[f.Name]) > 0 {
			edited[f.Name] = f.With(edits[f.Name])
		}
	}
	return xslices.Map(im.manifests, func(m sema.Manifest) sema.Manifest {
		if data, ok := edited[m.Name]; ok {
			m.Data = data
		}
		return m
	}), unmarked, nil
}

// location identifies a workload when its file is read a second time.
type location struct {
	file, part string
	offset     int
}

func locationOf(w *ir.Workload) location { return location{w.At.File(), w.Part, w.At.Start} }

// markInTrees reads the manifests again, for the documents whose edits depend on which of their items are imported.
func (im *importer) markInTrees(ctx context.Context, edits map[string][]edit.Edit) (diag.List, error) {
	workloads := map[location]*workload{}
	for _, w := range im.workloads {
		if w.Overlay == "" && len(w.items) > 0 && !w.items[0].needsOnlyComments {
			workloads[locationOf(w.Workload)] = w
		}
	}
	var unmarked driver.Collector[diag.Diagnostic]
	project, err := im.load(ctx, driver.Pass{Edits: true, AfterBind: func(d *driver.Document) {
		m := newMarker(d, im.opts.Owner)
		for _, t := range d.Templates {
			if d.IsBuilt() {
				m.add(t.Template, im.writtenItems(t.Template))
			} else if w := workloads[locationOf(t.Workload)]; w != nil {
				m.add(t.Template, w.items)
			}
		}
		unmarked.Add(d, m.markAll()...)
	}})
	if err != nil {
		return nil, err
	}
	for _, f := range project.Files {
		edits[f.Name] = f.Edits
	}
	return unmarked.All(project), nil
}

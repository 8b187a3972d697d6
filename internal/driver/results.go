package driver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Results is what some documents gave.
type Results struct {
	ir.Log
	Workloads []*ir.Workload
	Edits     []edit.Edit

	faults         tree.Faults // each keeps a document from being used
	unjudged       []diag.Span // the documents that have one
	warnings       diag.List   // of typos that hide a workload
	seemingPatches diag.List   // a note on each, to be folded into one
	once           []listFinding
	blocks         []ir.Block
	matched        []int // numbers of rules
	unparsed       int   // documents that are not YAML or JSON
	hasBlocks      bool
	isManifest     bool // some document is an object that kubectl could apply
}

func (r *Results) add(more *Results) {
	r.Merge(&more.Log)
	r.Workloads = append(r.Workloads, more.Workloads...)
	r.Edits = append(r.Edits, more.Edits...)
	r.faults = append(r.faults, more.faults...)
	r.unjudged = append(r.unjudged, more.unjudged...)
	r.warnings.Add(more.warnings...)
	r.seemingPatches.Add(more.seemingPatches...)
	for _, f := range more.once {
		r.addOnce(f)
	}
	r.blocks = append(r.blocks, more.blocks...)
	r.matched = append(r.matched, more.matched...)
	r.unparsed += more.unparsed
	r.hasBlocks = r.hasBlocks || more.hasBlocks
	r.isManifest = r.isManifest || more.isManifest
}

// listFinding is one about a whole List, which each of its items may come upon.
type listFinding struct {
	diag.Diagnostic
	list *tree.Doc
}

func (r *Results) addOnce(f listFinding) {
	if !slices.ContainsFunc(r.once, func(other listFinding) bool { return other.list == f.list && other.Code == f.Code }) {
		r.once = append(r.once, f)
	}
}

// AddOnce adds a finding of which a List gets only the first, even if it is read by item.
func (d *Document) AddOnce(found diag.Diagnostic) {
	if d.Tree.IsItem() {
		d.addOnce(listFinding{found, d.Tree.Whole()})
	} else {
		d.Found.Add(found)
	}
}

// batch is a run of documents, or of the items of a List, that one goroutine takes.
type batch struct {
	file      *File
	documents []tree.Part
	Results
}

// gather moves the results of each batch to its file.
func gather(batches []batch) {
	for len(batches) > 0 {
		f, count, workloads, edits := batches[0].file, 0, 0, 0
		for ; count < len(batches) && batches[count].file == f; count++ {
			workloads, edits = workloads+len(batches[count].Workloads), edits+len(batches[count].Edits)
		}
		f.Workloads, f.Edits = slices.Grow(f.Workloads, workloads), slices.Grow(f.Edits, edits)
		for i := range count {
			f.add(&batches[i].Results)
			batches[i].Results = Results{}
		}
		batches = batches[count:]
	}
}

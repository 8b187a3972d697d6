package importer

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
)

// Of a kustomization, the items of the builds get the rules, and those of the resources and patches get the marks.

const inNoBuild = "no build has it, since a patch replaces its list or deletes its workload"

func (it *item) isBuilt() bool { return it.workload.Overlay != "" }

// origin is where an item is written. It stays the same when its file is read again.
type origin struct {
	file   string
	offset int
}

func originOf(at diag.Span) origin { return origin{at.File(), at.Start} }

// twins are the items that the builds make of one written item. It has one mark, so all are imported or none is.
type twins []*item

// link finds the twins of each written item, and returns the items that no build has.
func (im *importer) link(written []*item) (unused []*item) {
	byOrigin := map[origin]*item{}
	for _, it := range written {
		byOrigin[originOf(it.at)] = it
	}
	for _, it := range xslices.Filter(im.items, (*item).isBuilt) {
		source := byOrigin[originOf(it.at)]
		if source == nil || source.list != it.list || len(source.indexes) != len(it.indexes) {
			it.skip("it comes from a patch of single items, a transformer or a file outside the inputs, where sclc cannot mark it")
			continue
		}
		if source.Constraint == nil {
			it.skip(source.skipReason)
		}
		it.rewritten = it.skipReason == "" && !lower.Equivalent(it.list, source.constraints(), it.constraints())
		im.twins[originOf(it.at)] = append(im.twins[originOf(it.at)], it)
	}
	return xslices.Filter(written, func(it *item) bool { return im.twins[originOf(it.at)] == nil })
}

// agree gives all the twins one predicate. A selector may be a workload's own in only some builds, and is then spelt out.
func (all twins) agree(words *wording) {
	differ := func() bool {
		return slices.ContainsFunc(imported(all), func(it *item) bool { return it.predicate != all[0].predicate })
	}
	if all.skipReason() != "" || !differ() {
		return
	}
	for _, it := range all {
		selfless := *it.workload.Workload
		selfless.Self = nil
		words.wordItem(it, &selfless)
	}
	if differ() {
		all[0].skip("the overlays make different things of it, and no one rule says them all")
	}
}

func (all twins) skipReason() string {
	if i := slices.IndexFunc(all, func(it *item) bool { return it.skipReason != "" }); i >= 0 {
		return all[i].skipReason
	}
	return ""
}

// skipTwins skips each item whose twin is skipped, and reports whether there was one.
func (im *importer) skipTwins() (some bool) {
	for _, all := range im.twins {
		if why := all.skipReason(); why != "" {
			for _, it := range imported(all) {
				it.skip(why)
				some = true
			}
		}
	}
	return some
}

// writtenItems returns those of a resource or a patch, each skipped if its twins are.
func (im *importer) writtenItems(t *manifest.Template) []*item {
	items := readWorkload(t, manifest.MarkOf(im.opts.Owner)).items
	for _, it := range items {
		all := im.twins[originOf(it.at)]
		if it.skipReason = all.skipReason(); all == nil {
			it.skip(inNoBuild)
		}
	}
	return items
}

// distinct leaves one of all twins.
func distinct(items []*item) []*item {
	built, loose := xslices.Partition(items, (*item).isBuilt)
	return append(loose, xslices.UniqueBy(built, func(it *item) origin { return originOf(it.at) })...)
}

// Package fixer applies the safe fixes of findings to texts in memory, round after round, since one mistake can hide the next.
package fixer

import (
	"bytes"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Fixer holds the files that may be changed. The zero Fixer has none.
type Fixer struct {
	Fixed  diag.List // each at its place in the text of its round
	all    []*file
	byName map[string]*file
}

type file struct {
	files.Change
	isYAML  bool
	refused diag.List // why it takes no more fixes
}

// Rules returns the present text of a rules file, which may from now on be changed. It starts as the given one.
func (f *Fixer) Rules(name string, data []byte) []byte { return f.open(name, data, false) }

// Manifest is Rules for a YAML or JSON file.
func (f *Fixer) Manifest(name string, data []byte) []byte { return f.open(name, data, true) }

func (f *Fixer) open(name string, data []byte, isYAML bool) []byte {
	if f.byName == nil {
		f.byName = map[string]*file{}
	}
	if f.byName[name] == nil {
		f.byName[name] = &file{Change: files.Change{Name: name, Old: data, New: data}, isYAML: isYAML}
		f.all = append(f.all, f.byName[name])
	}
	return f.byName[name].New
}

func (f *Fixer) Changes() (changes []files.Change) {
	for _, one := range f.all {
		if !bytes.Equal(one.Old, one.New) {
			changes = append(changes, one.Change)
		}
	}
	return changes
}

// Run calls check, which reads the present texts, until no safe fix is left to make. It returns the last findings.
func (f *Fixer) Run(check func() (diag.List, error)) (diag.List, error) {
	for round := 0; ; round++ {
		found, err := check()
		if err != nil {
			return nil, err
		}
		fixable := xslices.Filter(found, f.canFix)
		if len(fixable) > 0 && round < limit.FixRounds {
			f.apply(fixable)
			continue
		}
		if len(fixable) > 0 {
			found.Add(code.Limit.Warning(fixable[0].Span, "after %d rounds there are still fixes to make", limit.FixRounds).WithHelp("run the command again"))
		}
		for _, one := range f.all {
			found.Add(one.refused...)
		}
		return found.Sorted(), nil
	}
}

// HasSafeFix reports whether a finding has one, which is then its first.
func HasSafeFix(d diag.Diagnostic) bool { return len(d.Fixes) > 0 && d.Fixes[0].Safe }

func (f *Fixer) canFix(d diag.Diagnostic) bool {
	return HasSafeFix(d) && !slices.ContainsFunc(d.Fixes[0].Edits, func(e diag.Edit) bool {
		one := f.byName[e.Span.File()]
		return one == nil || one.refused != nil
	})
}

// apply makes as many of the fixes as go together, or else refuses a file.
func (f *Fixer) apply(fixable diag.List) {
	changed, fixed, spoiled := f.try(fixable)
	if len(spoiled) > 0 { // as when two keys are mended to one name; the next round sees the first, and leaves the second
		changed, fixed, spoiled = f.try(onePerDocument(fixable))
	}
	for _, src := range spoiled {
		first := fixable[slices.IndexFunc(fixable, func(d diag.Diagnostic) bool {
			return slices.ContainsFunc(d.Fixes[0].Edits, func(e diag.Edit) bool { return e.Span.Source == src })
		})]
		f.byName[src.Name].refused = diag.List{code.UnsafeEdit.Error(first.Span, "a fix would spoil %s, so no more are made in it", src.Name).WithHelp("make them by hand")}
	}
	if len(spoiled) == 0 {
		for one, data := range changed {
			one.New = data
		}
		f.Fixed.Add(fixed...)
	}
}

// onePerDocument keeps the first finding of each.
func onePerDocument(found diag.List) diag.List {
	var trees tree.Reparser
	return xslices.UniqueBy(found, func(d diag.Diagnostic) diag.Span { return trees.SpanAt(d.Fixes[0].Edits[0].Span) })
}

// try returns the files' new data, the findings that this mends, and the texts that would be the worse for it.
func (f *Fixer) try(fixable diag.List) (changed map[*file][]byte, fixed diag.List, spoiled []*diag.Source) {
	texts, made := diag.Apply(xslices.Map(fixable, func(d diag.Diagnostic) diag.Fix { return d.Fixes[0] }))
	changed = map[*file][]byte{}
	for src, text := range texts {
		one := f.byName[src.Name]
		present, encoding, _ := textfile.Decode(one.Name, string(one.New), limit.ManifestBytes) // the check has read it
		_, again := changed[one]
		if again || present.Text != src.Text || one.isYAML && faults(&diag.Source{Text: text}) > faults(src) {
			spoiled = append(spoiled, src)
		}
		changed[one] = []byte(encoding.Encode(text))
	}
	for i, d := range fixable {
		if made[i] {
			fixed.Add(d)
		}
	}
	return changed, fixed, spoiled
}

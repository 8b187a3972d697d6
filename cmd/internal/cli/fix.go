package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/cmd/internal/fixer"
	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// fix is check with --fix or -d. Nothing is written until the last round has been checked.
func (s *session) fix(c *cli.Context) error {
	from, showsDiff := checkedSources(c), c.Bool("diff")
	opts, err := folderOptions(c)
	if err != nil {
		return err
	}
	if showsDiff {
		s.diagnostics = s.stderr
	} else if slices.Contains(from.paths, files.Stdin) {
		return usagef("--fix cannot rewrite standard input: name a file, or add -d to see the diff")
	}
	r := fixRounds{from: from, opts: opts}
	if from.rules != "" {
		if r.rules, err = s.readRules(from.rules); err != nil {
			return err
		}
	}
	if r.manifests, err = s.readManifests(from); err != nil {
		return err
	}
	s.showProgress("fixing")
	left, err := r.Run(func() (diag.List, error) { return r.check(c.Context, s) })
	if err != nil {
		return err
	}
	changes, verb := r.Changes(), "would fix"
	changed := len(changes)
	if !showsDiff {
		if verb, err = "fixed", files.Write(s.warn, changes...); err != nil {
			return err
		}
		changes = nil
	}
	differs := s.printDiffs(changes)
	s.fixed = append(diag.List{}, r.Fixed...)
	outcome := s.report(left)
	s.sayWhatWasFixed(verb, changed, left)
	return cmp.Or(differs, outcome)
}

// fixRounds checks the inputs as the fixes so far have left them.
type fixRounds struct {
	fixer.Fixer
	from      sources
	opts      sema.Options
	rules     []byte
	manifests []sema.Manifest
}

func (r *fixRounds) check(ctx context.Context, s *session) (diag.List, error) {
	var in inputs
	if name := r.from.rules; name != "" {
		if in = analyze(name, r.Rules(name, r.rules), &fixedIncludes{fixRounds: r}, r.opts); in.found.HasErrors() {
			return in.found, nil
		}
	}
	in.manifests = xslices.Map(r.manifests, func(m sema.Manifest) sema.Manifest {
		if m.Unread == "" { // or Data is not all of the file
			m.Data = r.Manifest(m.Name, m.Data)
		}
		return m
	})
	_, found, err := s.checkInputs(ctx, in, r.from, r.opts)
	return found, err
}

// fixedIncludes lets the fixes reach an included file under the working directory or the folder of the rules. Any
// other may well be someone else's.
type fixedIncludes struct {
	parser.Disk
	*fixRounds
}

func (f *fixedIncludes) Read(name string) ([]byte, error) {
	data, err := f.Disk.Read(name)
	isUnder := func(folder string) bool { return files.IsWithin(files.Resolve(name), files.Resolve(folder)) }
	if err == nil && (isUnder(".") || isUnder(filepath.Dir(f.from.rules))) {
		data = f.Rules(name, data)
	}
	return data, err
}

func (s *session) sayWhatWasFixed(verb string, changed int, left diag.List) {
	for _, d := range s.fixed {
		s.remark(fmt.Sprintf("%s %s%s [%s]", verb, report.Position(d.Span), d.Fixes[0].Title, d.Code))
	}
	if len(s.fixed)+len(left) == 0 && !s.isWatched() {
		return
	}
	line := "nothing has a safe fix"
	if len(s.fixed) > 0 {
		line = fmt.Sprintf("%s %s in %s", verb, spell.Count(len(s.fixed), "finding"), spell.Count(changed, "file"))
	}
	var counts []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning, diag.Note} {
		if n := len(xslices.Filter(left, func(d diag.Diagnostic) bool { return d.Severity == severity })); n > 0 {
			counts = append(counts, spell.Count(n, string(severity)))
		}
	}
	s.remark(line + "; left: " + cmp.Or(spell.List(counts, "and"), "nothing"))
	if safe := xslices.Filter(left, fixer.HasSafeFix); len(safe) > 0 {
		names := xslices.Unique(xslices.Map(safe, func(d diag.Diagnostic) string { return d.Fixes[0].Edits[0].Span.File() }))
		s.remark("safe fixes remain in " + spell.List(names, "and") + "; to make them in a file that lies outside the inputs, name it")
	}
}

// offerFix tells a person who has run a plain check that some of its findings need no typing.
func (s *session) offerFix(found diag.List) {
	if safe := xslices.Filter(found, fixer.HasSafeFix); s.offersFix && s.isWatched() && len(safe) > 0 {
		s.remark("--fix would mend " + spell.Count(len(safe), "finding") + ", and -d shows how")
	}
}

package cli

import (
	"bytes"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

func (s *session) fmtCommand() *cli.Command {
	return &cli.Command{
		Name: "fmt", Usage: "put rules files in their canonical form", ArgsUsage: "[-w | -l | -d | --check] [FILE... | -]",
		Description: `Prints rules files in their canonical form. It reads ./SCFile when given no file.

Examples:
  sclc fmt -w           rewrite ./SCFile
  sclc fmt --check      in CI: exit 1 if it is not formatted`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "write", Aliases: []string{"w"}, Usage: "rewrite each file in place"},
			&cli.BoolFlag{Name: "list", Aliases: []string{"l"}, Usage: "list the files that would change"},
			&cli.BoolFlag{Name: "diff", Aliases: []string{"d"}, Usage: "print a unified diff, and exit 1 if there is one"},
			&cli.BoolFlag{Name: "check", Usage: "list the files that would change, and exit 1 if there are any"},
			s.formatFlag(),
		},
		Action: s.formatRules,
	}
}

func (s *session) formatRules(c *cli.Context) error {
	if err := exclusive(c, "w", "l", "d", "check"); err != nil {
		return err
	}
	if c.Bool("write") && slices.Contains(c.Args().Slice(), files.Stdin) {
		return errRewriteStdin
	}
	read, err := s.readRulesFiles(c.Args().Slice())
	found, err := splitFindings(err)
	if err != nil {
		return err
	}
	var canonical, names strings.Builder
	var changes []files.Change
	for _, in := range read {
		file, faults := parser.Parse(in.Name, in.Data)
		found.Add(faults...)
		text := string(printer.Format(file))
		canonical.WriteString(text)
		if saved := []byte(files.SavedLike(string(in.Data), text)); !bytes.Equal(saved, in.Data) {
			changes = append(changes, files.Change{Name: in.Name, Old: in.Data, New: saved})
			names.WriteString(in.Name + "\n")
		}
	}
	if err := s.report(found.Sorted()); err != nil {
		return err
	}
	switch {
	case c.Bool("write"):
		return files.Write(s.warn, changes...)
	case c.Bool("diff"):
		return s.printDiffs(changes)
	case c.Bool("list"), c.Bool("check"):
		if err := s.print(names.String()); err != nil || c.Bool("list") || len(changes) == 0 {
			return err
		}
		return errFound
	}
	return s.print(canonical.String())
}

func (s *session) readRulesFiles(names []string) ([]sema.Manifest, error) {
	if len(names) == 0 {
		data, err := s.readRules(defaultRules)
		return []sema.Manifest{{Name: defaultRules, Data: data}}, err
	}
	inputs := xslices.Map(names, func(name string) sema.Manifest { return sema.Manifest{Name: name} })
	return files.ReadAll(inputs, s.stdin, limit.RulesBytes)
}

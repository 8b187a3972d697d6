package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/cmd/internal/importer"
	"github.com/sclc/sclc/internal/base/code"
)

func (s *session) importCommand() *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "turn hand-written constraints into rules", ArgsUsage: "[flags] PATH...",
		Description: `Prints rules that say what the manifests' affinity, spread constraints and tolerations say,
once it has proved that they compile to the same. What it cannot say stays, with a note.

Examples:
  sclc import k8s/                      print the rules
  sclc import -w k8s/                   write ./SCFile, and mark the constraints; no data changes`,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "write", Aliases: []string{"w"}, Usage: "write ./SCFile, and mark the imported items as generated"},
		}, inputFlags("namespace", "owner", "template-path", "kube-version", "admission"), s.folderFlags(), []cli.Flag{s.formatFlag()}),
		Action: s.importRules,
	}
}

func (s *session) importRules(c *cli.Context) error {
	opts, err := folderOptions(c)
	if err := cmp.Or(err, checkImport(c)); err != nil {
		return err
	}
	in, err := s.load(sources{paths: c.Args().Slice()}, opts)
	if err != nil {
		return err
	}
	s.showProgress("importing")
	result, found, err := importer.Import(c.Context, in.manifests, opts)
	if err != nil {
		return err
	}
	if result != nil && result.Imported == 0 {
		found.Add(code.NotImported.Note(diag.Span{}, "there is nothing to import, so no rules are written"))
	}
	if result != nil && c.Bool("write") {
		found.Add(result.Unmarked...)
	}
	if err := s.report(found); err != nil || result.Imported == 0 {
		return err
	}
	if !c.Bool("write") {
		return s.print(string(result.Rules))
	}
	// The rules come first: without them, a compile would take the marked items for stale.
	return files.Write(s.warn, append([]files.Change{{Name: defaultRules, New: result.Rules}}, result.Changes...)...)
}

func checkImport(c *cli.Context) error {
	switch _, statErr := os.Lstat(defaultRules); {
	case c.NArg() == 0:
		return usagef("name the manifests to import: a file, a folder, or - for standard input")
	case !c.Bool("write"):
	case slices.Contains(c.Args().Slice(), files.Stdin):
		return errRewriteStdin
	case statErr == nil:
		return errors.New("there is an SCFile here already, and import never overwrites one\nmove it away, or leave -w out and copy the rules that you want")
	}
	return nil
}

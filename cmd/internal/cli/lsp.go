package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/cmd/internal/lsp"
)

func (s *session) lspCommand() *cli.Command {
	return &cli.Command{
		Name: "lsp", Usage: "run a language server for rules files",
		Description: `Speaks the Language Server Protocol on standard input and output. It gives an editor diagnostics,
formatting, completion, the way to a variable or an included file, and the YAML that a rule becomes.

Examples:
  sclc lsp      the command to put in the editor's settings`,
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "stdio", Usage: "accepted for editors that pass it; changes nothing"}},
		Action: s.lsp,
	}
}

func (s *session) lsp(c *cli.Context) error {
	if c.Args().Present() {
		return usagef("lsp takes no arguments: the editor sends it the files")
	}
	if !lsp.Serve(s.stdin, s.stdout, s.stderr, Version()) {
		return errFound // the protocol's exit code for an end without a shutdown
	}
	return nil
}

package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/graph"
	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/sema"
)

func (s *session) checkCommand() *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "find conflicts and mistakes in rules and manifests", ArgsUsage: "[flags] [SCFile] [PATH...]",
		Description: `Proves the rules free of conflicts, and judges the manifests as they would be after a compile.
When all is well it prints nothing, but for a line on a terminal that says what it judged.

Examples:
  sclc check                      the rules in ./SCFile
  sclc check SCFile k8s/          the rules together with the manifests
  sclc check k8s/                 the manifests as they stand
  sclc check --fix SCFile k8s/    make the edits that are certain
  sclc check --strict --format github SCFile k8s/`,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "fix", Usage: "apply the safe fixes, and report what is left"},
			&cli.BoolFlag{Name: "diff", Aliases: []string{"d"}, Usage: "print the safe fixes as a unified diff, and exit 1 if there is one"},
		}, inputFlags(), s.folderFlags(), []cli.Flag{s.verboseFlag(), s.formatFlag()}), Action: s.check,
	}
}

func (s *session) check(c *cli.Context) error {
	s.diagnostics, s.seen = s.stdout, nothingSeen()
	if c.Bool("fix") || c.Bool("diff") {
		return s.fix(c)
	}
	s.offersFix = true
	return s.checkArguments(c, nil)
}

func checkedSources(c *cli.Context) sources {
	if !c.Args().Present() {
		return sources{rules: defaultRules}
	}
	return splitArgs(c.Args().Slice())
}

// checkProject works out the fixes that are for the user to choose only if the format shows them.
func (s *session) checkProject(ctx context.Context, project *sema.Project) (*sema.Report, error) {
	if s.format == report.JSON || s.format == report.SARIF {
		return project.Check(ctx)
	}
	return project.CheckWithoutOffers(ctx)
}

// checkArguments checks what the arguments name, or ./SCFile if there are none. Given a notation, it prints the graph too.
func (s *session) checkArguments(c *cli.Context, notation func(*graph.Graph) string) error {
	opts, err := folderOptions(c)
	if err != nil {
		return err
	}
	from := checkedSources(c)
	in, err := s.load(from, opts)
	if err != nil {
		return err
	}
	s.showProgress("checking")
	loaded, found, err := s.checkInputs(c.Context, in, from, opts)
	if err != nil {
		return err
	}
	if notation != nil && !loaded.Broken { // a picture with workloads missing would mislead
		if err := s.print(notation(graph.New(loaded))); err != nil {
			return err
		}
	}
	return s.report(found)
}

// checkInputs returns the project as it was judged, and all the findings so far.
func (s *session) checkInputs(ctx context.Context, in inputs, from sources, opts sema.Options) (*driver.Project, diag.List, error) {
	project := sema.NewProject(in.program, in.manifests, opts)
	checked, err := s.checkProject(ctx, project)
	if err != nil {
		return nil, nil, err
	}
	if s.seen != nil {
		*s.seen = checked.Seen
		in.found.Add(unjudgedRules(from, checked.Seen, opts)...)
	}
	return (*driver.Unit)(project).Project(), in.with(checked.Diagnostics), nil
}

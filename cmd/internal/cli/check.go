package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/graph"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/sema"
)

func (s *session) checkCommand() *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "find conflicts and mistakes in rules and manifests", ArgsUsage: "[flags] [SCFile] [PATH...]",
		Description: `Proves the rules free of conflicts, and judges the manifests as they would be after a compile.
It prints nothing when all is well.

Examples:
  sclc check                  the rules in ./SCFile
  sclc check SCFile k8s/      the rules together with the manifests
  sclc check k8s/             the manifests as they stand
  sclc check --strict --format github SCFile k8s/`,
		Flags: append(inputFlags(), s.formatFlag()), Action: s.check,
	}
}

func (s *session) check(c *cli.Context) error {
	s.diagnostics = s.stdout
	_, found, err := s.checkArguments(c)
	if err != nil {
		return err
	}
	return s.report(found)
}

// checkArguments checks what the arguments name, or ./SCFile if there are none.
func (s *session) checkArguments(c *cli.Context) (*driver.Project, diag.List, error) {
	opts, err := inputOptions(c)
	if err != nil {
		return nil, nil, err
	}
	from := splitArgs(c.Args().Slice())
	if from.rules == "" && len(from.paths) == 0 {
		from.rules = defaultRules
	}
	in, err := s.load(from, opts)
	if err != nil {
		return nil, nil, err
	}
	s.showProgress("checking")
	project := sema.NewProject(in.program, in.manifests, opts)
	checked, err := project.Check(c.Context)
	if err != nil {
		return nil, nil, err
	}
	return (*driver.Unit)(project).Project(), in.with(checked.Diagnostics), nil
}

func (s *session) graphCommand() *cli.Command {
	return &cli.Command{
		Name: "graph", Usage: "draw the rules, with their conflicts marked", ArgsUsage: "[flags] [SCFile] [PATH...]",
		Description: `Draws the rules, and the hand-written constraints of any manifests. It reads what check reads.
With a conflict it still prints the picture, and exits 1.

Examples:
  sclc graph | dot -Tsvg > rules.svg
  sclc graph --format mermaid SCFile k8s/`,
		Flags:  append(inputFlags(), &cli.StringFlag{Name: "format", Value: "dot", Usage: "write the picture as `FORMAT`: dot or mermaid"}),
		Action: s.graph,
	}
}

func (s *session) graph(c *cli.Context) error {
	notations := map[string]func(*graph.Graph) string{"dot": (*graph.Graph).DOT, "mermaid": (*graph.Graph).Mermaid}
	write, ok := notations[c.String("format")]
	if !ok {
		return choice("format", c.String("format"), "dot", "mermaid")
	}
	project, found, err := s.checkArguments(c)
	if err == nil && !project.Broken { // a picture with workloads missing would mislead
		err = s.print(write(graph.New(project)))
	}
	if err != nil {
		return err
	}
	return s.report(found)
}

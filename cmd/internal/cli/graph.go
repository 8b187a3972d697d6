package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/graph"
	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/sema"
)

func (s *session) graphCommand() *cli.Command {
	return &cli.Command{
		Name: "graph", Usage: "draw the rules, with their conflicts marked", ArgsUsage: "[flags] [SCFile] [PATH...]",
		Description: `Draws the rules, and the hand-written constraints of any manifests. It reads what check reads.
With a conflict it still prints the picture, and exits 1.

Examples:
  sclc graph | dot -Tsvg > rules.svg
  sclc graph --format mermaid SCFile k8s/`,
		Flags:  append(inputFlags(), &cli.StringFlag{Name: "format", Value: "dot", Usage: "write the picture as `FORMAT`: dot or mermaid"}),
		Before: func(c *cli.Context) error { return choice("format", c.String("format"), "dot", "mermaid") },
		Action: s.graph,
	}
}

func (s *session) graph(c *cli.Context) error {
	in, opts, err := s.loadToCheck(c)
	if err != nil {
		return err
	}
	if in.found.HasErrors() {
		return s.reportText(in.found)
	}
	s.working("checking")
	unchecked := sema.NewProject(in.program, in.manifests, opts)
	checked, err := unchecked.Check(c.Context)
	if err != nil {
		return err
	}
	project, found := (*driver.Unit)(unchecked).Project(), in.with(checked.Diagnostics)
	if !project.Broken { // a picture with workloads missing would mislead
		write := (*graph.Graph).DOT
		if c.String("format") == "mermaid" {
			write = (*graph.Graph).Mermaid
		}
		if err := s.print(write(graph.New(project))); err != nil {
			return err
		}
	}
	return s.reportText(found)
}

// reportText is report for a command whose diagnostics are always text on standard error.
func (s *session) reportText(found diag.List) error {
	s.progress.stop()
	err := report.Write(s.stderr, found, report.Options{Format: report.Text, Colour: wantsColour(s.stderr)})
	if err = outputError(err); err != nil || !found.HasErrors() {
		return err
	}
	return errFound
}

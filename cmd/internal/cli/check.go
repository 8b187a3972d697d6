package cli

import (
	"github.com/urfave/cli/v2"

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
		Flags:  append(inputFlags(), formatFlag()),
		Before: checkFormat, Action: s.check,
	}
}

func (s *session) check(c *cli.Context) error {
	in, opts, err := s.loadToCheck(c)
	if err != nil {
		return err
	}
	if in.found.HasErrors() {
		return s.report(c, s.stdout, in.found)
	}
	s.working("checking")
	return s.report(c, s.stdout, in.with(sema.Check(in.program, in.manifests, opts)))
}

// loadToCheck reads what the arguments name, or ./SCFile if there are none.
func (s *session) loadToCheck(c *cli.Context) (inputs, sema.Options, error) {
	opts, err := inputOptions(c)
	if err != nil {
		return inputs{}, opts, err
	}
	from := splitArgs(c.Args().Slice())
	if from.rules == "" && len(from.paths) == 0 {
		from.rules = defaultRules
	}
	in, err := s.load(from, opts)
	return in, opts, err
}

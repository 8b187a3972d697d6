package cli

import "github.com/urfave/cli/v2"

func (s *session) kusciaCommand() *cli.Command {
	return &cli.Command{
		Name: "kuscia", Usage: "work with a Kuscia application's templates", ArgsUsage: "COMMAND",
		Description: `Works with a Kuscia application's templates.

Examples:
  sclc kuscia render app.yaml    the config files that it will get
  sclc kuscia labels app.yaml    its Dockerfile labels`,
		Subcommands: []*cli.Command{s.renderCommand(), s.labelsCommand()},
	}
}

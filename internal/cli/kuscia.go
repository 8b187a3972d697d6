package cli

import "github.com/urfave/cli/v2"

func (s *session) kusciaCommand() *cli.Command {
	return &cli.Command{
		Name: "kuscia", Usage: "work with a Kuscia application's templates", ArgsUsage: "COMMAND",
		Subcommands: []*cli.Command{s.renderCommand(), s.labelsCommand()},
	}
}

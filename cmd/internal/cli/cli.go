// Package cli is the sclc command line: it reads flags and files, calls the compiler and prints what comes back.
// rootCommand lists the commands.
package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
)

const (
	exitDone    = 0
	exitFound   = 1 // the input has an error, or differs from what it should be
	exitTrouble = 2 // bad usage, or a file that cannot be read or written
)

// These end a command that has printed all that it has to say.
var (
	errFound     = errors.New("the input has an error")
	errNoCommand = errors.New("no command is named")
)

func (s *session) rootCommand() *cli.Command {
	return &cli.Command{
		Name: s.name, ArgsUsage: "COMMAND [arguments]",
		Description: `sclc compiles one-line placement rules into Kubernetes manifests.

Examples:
  echo 'required: web ^ web' > SCFile    no two web pods on one node
  sclc compile -w k8s/                   write that into the manifests
  sclc help compile                      a command's flags, with examples`,
		Flags: []cli.Flag{versionFlag()}, Action: s.version,
		Subcommands: []*cli.Command{
			s.compileCommand(), s.checkCommand(), s.planCommand(), s.whyCommand(), s.fmtCommand(), s.importCommand(), s.graphCommand(),
			s.fnCommand(), s.kusciaCommand(), s.lspCommand(), s.explainCommand(), s.completionCommand(), s.versionCommand(),
		},
	}
}

// Main runs sclc with the arguments that follow the program's name, and returns the exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := newSession("sclc", stdin, stdout, stderr)
	if len(args) == 0 && s.calledAsFunction() {
		args = []string{"fn"}
	}
	return s.run(s.rootCommand(), args)
}

func versionFlag() cli.Flag {
	return &cli.BoolFlag{Name: "version", Aliases: []string{"v"}, Usage: "print the version"}
}

func (s *session) run(root *cli.Command, args []string) (exit int) {
	defer func() {
		if fault := recover(); fault != nil {
			exit = s.exit(fmt.Errorf("internal error: %v\nthis is a bug in sclc %s: please report it, with the input that caused it", fault, Version()))
		}
	}()
	line := reorder(root, args)
	s.handleUsage(line)
	app := &cli.App{
		Name: root.Name, Commands: root.Subcommands, Flags: root.Flags,
		Before: root.Before, Action: root.Action, OnUsageError: root.OnUsageError,
		HideHelp: true, DisableSliceFlagSeparator: true,
		Writer: io.Discard, ErrWriter: io.Discard, ExitErrHandler: func(*cli.Context, error) {},
	}
	err := app.Run(line.words())
	if _, ok := errors.AsType[usageError](err); ok {
		err = fmt.Errorf("%w\nsee \"%s --help\"", err, line.name())
	}
	return s.exit(err)
}

func (s *session) exit(err error) int {
	s.stopProgress()
	found, err := splitFindings(err)
	if len(found) > 0 {
		err = s.report(found)
	}
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE): // the reader has all that it wants
		s.sayWhatWasSeen()
		return exitDone
	case errors.Is(err, errFound):
		s.sayWhatWasSeen()
		return exitFound
	case !errors.Is(err, errNoCommand):
		for line := range strings.SplitSeq(err.Error(), "\n") {
			s.warn(line)
		}
	}
	return exitTrouble
}

// Package cli is the sclc command line: it reads flags and files, calls the compiler and prints what comes back.
// Each command has a file of its own, and a line in commands.
package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/cmd/internal/report"
)

// The exit codes.
const (
	exitDone    = 0
	exitFound   = 1 // the input has an error, or differs from what it should be
	exitTrouble = 2 // bad usage, or a file that cannot be read or written
)

// errFound ends a command with exitFound, once it has printed what it found. Any other error is exitTrouble.
var errFound = errors.New("the input has an error")

// commands lists the commands, in the order of the help.
func (s *session) commands() []*cli.Command {
	return []*cli.Command{
		s.compileCommand(),
		s.checkCommand(),
		s.planCommand(),
		s.fmtCommand(),
		s.importCommand(),
		s.graphCommand(),
		s.fnCommand(),
		s.kusciaCommand(),
		s.lspCommand(),
		s.explainCommand(),
		s.completionCommand(),
		s.versionCommand(),
	}
}

// Main runs sclc with the arguments that follow the program's name, and returns the exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := newSession(stdin, stdout, stderr)
	if len(args) == 0 && s.calledAsFunction() {
		args = []string{"fn"}
	}
	return s.run(s.commands(), args)
}

func rootFlags() []cli.Flag {
	return []cli.Flag{&cli.BoolFlag{Name: "version", Aliases: []string{"v"}, Usage: "print the version"}}
}

func (s *session) run(commands []*cli.Command, args []string) int {
	return s.dispatch(&cli.Command{Name: s.name, Subcommands: commands, Flags: rootFlags()}, args)
}

// dispatch runs a program, which has either commands or an action of its own.
func (s *session) dispatch(root *cli.Command, args []string) (exit int) {
	defer func() {
		if fault := recover(); fault != nil {
			exit = s.exit(fmt.Errorf("internal error: %v\nthis is a bug in sclc %s: please report it, with the input that caused it", fault, Version()))
		}
	}()
	call, err := parseCall(root, args)
	switch {
	case err != nil:
		return s.exit(err)
	case call.help:
		return s.exit(s.print(help(call)))
	case call.command.Action == nil && len(call.flags) == 0:
		_, _ = io.WriteString(s.stderr, help(call)) // there is nowhere left to report a failure
		return exitTrouble
	}
	call.command.HideHelp = true // or a file named "help" would be taken for a command
	var called []*cli.Command    // the library sets up every command that it is given
	if len(call.path) > 1 {
		called = []*cli.Command{root.Command(call.path[1])}
	}
	app := &cli.App{
		Name: root.Name, Commands: called, Flags: root.Flags, Action: root.Action,
		HideHelp: true, DisableSliceFlagSeparator: true,
		Reader: s.stdin, Writer: io.Discard, ErrWriter: io.Discard,
		ExitErrHandler: func(*cli.Context, error) {},
	}
	if root.Action == nil {
		app.Action = s.version
	}
	err = app.Run(call.ordered())
	if usage, ok := errors.AsType[usageError](err); ok {
		err = call.misuse("%s", string(usage))
	}
	return s.exit(err)
}

// usageError is a mistake on the command line. Its message gets a pointer to the help.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// exit prints what went wrong, and returns the exit code.
func (s *session) exit(err error) int {
	s.progress.stop()
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE): // the reader has all that it wants
		return exitDone
	case errors.Is(err, errFound):
		return exitFound
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		_, _ = fmt.Fprintln(s.stderr, s.name+":", report.Visible(line)) // there is nowhere left to report a failure
	}
	return exitTrouble
}

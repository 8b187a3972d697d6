package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/report"
)

// session is one run of the program.
type session struct {
	name           string // of the program, as the user types it
	stdin          io.Reader
	stdout, stderr io.Writer
	progress       *progress // nil unless some work is being shown
}

func newSession(stdin io.Reader, stdout, stderr io.Writer) *session {
	return &session{name: "sclc", stdin: stdin, stdout: stdout, stderr: stderr}
}

// print writes a result to standard output.
func (s *session) print(text string) error {
	s.progress.stop()
	_, err := io.WriteString(s.stdout, text)
	return outputError(err)
}

// outputError words a failure to write a result. A reader that has left early is none.
func outputError(err error) error {
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write the output: %w", err)
}

// report prints findings as --format asks, and returns errFound if one is an error. A command calls it once.
func (s *session) report(c *cli.Context, w io.Writer, found diag.List) error {
	s.progress.stop()
	opts := report.Options{Format: report.Format(c.String("format")), Colour: wantsColour(w)}
	if opts.Format == report.SARIF {
		opts.Version = Version()
	}
	if err := outputError(report.Write(w, found, opts)); err != nil || !found.HasErrors() {
		return err
	}
	return errFound
}

func wantsColour(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && isTerminal(w) }

// isTerminal reports whether w is a terminal that understands escape sequences.
func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM") == ""
	return ok && !oldConsole && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(f.Fd()))
}

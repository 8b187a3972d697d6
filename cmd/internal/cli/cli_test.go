package cli

import (
	"io"
	"io/fs"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/urfave/cli/v2"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(path string, commands []*cli.Command)
	visit = func(path string, commands []*cli.Command) {
		var out strings.Builder
		exit := Main(strings.Fields(path + " --help")[1:], nil, &out, io.Discard)
		if _, examples, _ := strings.Cut(out.String(), "Examples:"); exit != 0 || !strings.Contains(examples, path) {
			t.Errorf("%s: exit %d, help:\n%s", path, exit, &out)
		}
		for _, command := range commands {
			visit(path+" "+command.Name, command.Subcommands)
		}
	}
	visit("sclc", newSession("sclc", nil, nil, nil).rootCommand().Subcommands)
}

func TestAPanicBecomesAMessage(t *testing.T) {
	var errs strings.Builder
	crash := &cli.Command{Name: "crash", Action: func(*cli.Context) error { panic("boom") }}
	exit := newSession("sclc", nil, io.Discard, &errs).run(&cli.Command{Name: "sclc", Subcommands: []*cli.Command{crash}}, []string{"crash"})
	if exit != exitTrouble || !strings.HasPrefix(errs.String(), "sclc: internal error: boom\n") {
		t.Errorf("exit %d, %q", exit, &errs)
	}
}

func TestCommandsNest(t *testing.T) {
	got := ""
	inner := &cli.Command{Name: "inner", Flags: []cli.Flag{&cli.StringFlag{Name: "x"}}, Action: func(c *cli.Context) error {
		got = c.String("x") + " " + strings.Join(c.Args().Slice(), " ")
		return nil
	}}
	outer := []*cli.Command{{Name: "outer", Subcommands: []*cli.Command{inner}}}
	if exit := newSession("sclc", nil, io.Discard, io.Discard).run(&cli.Command{Name: "sclc", Subcommands: outer}, []string{"outer", "inner", "a", "-x", "1", "b"}); exit != 0 || got != "1 a b" {
		t.Errorf("exit %d, got %q", exit, got)
	}
}

type failing struct{ err error }

func (f failing) Write([]byte) (int, error) { return 0, &fs.PathError{Op: "write", Err: f.err} }

func TestOutputThatCannotBeWritten(t *testing.T) {
	for fault, want := range map[error]int{syscall.EPIPE: exitDone, syscall.ENOSPC: exitTrouble} {
		var errs strings.Builder
		exit := Main([]string{"fmt", "-"}, strings.NewReader("required: a ^ b"), failing{fault}, &errs)
		if exit != want || (errs.Len() == 0) != (want == exitDone) {
			t.Errorf("%v: exit %d, %q", fault, exit, &errs)
		}
	}
}

func TestProgressWaitsASecondAndWipesItself(t *testing.T) {
	for wait, want := range map[time.Duration]string{900: "", 1100: "\r\x1b[Ksclc: checking (1s)\r\x1b[K"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			stop := startProgress(&out, "checking")
			time.Sleep(wait * time.Millisecond)
			stop()
			if out.String() != want {
				t.Errorf("got %q, want %q", &out, want)
			}
		})
	}
}

func TestVersion(t *testing.T) {
	for want, info := range map[string]*debug.BuildInfo{
		"v1.2.3":                    {Main: debug.Module{Path: module, Version: "v1.2.3"}},
		"v0.4.0":                    {Main: debug.Module{Path: "user", Version: "v9.0.0"}, Deps: []*debug.Module{{Path: module, Version: "v0.4.0"}}},
		"v0.0.0-devel+0123456789ab": {Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}}},
		"v0.0.0-devel":              nil,
	} {
		if got := versionOf(info); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

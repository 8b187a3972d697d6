package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/cmd/internal/krm"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

func (s *session) fnCommand() *cli.Command {
	return &cli.Command{
		Name: "fn", Usage: "run as a KRM function, for kustomize or kpt", ArgsUsage: "[flags] [SCFile]",
		Description: `Compiles the ResourceList on standard input, and prints it with the diagnostics as its results.
The rules are the named file, or those of the functionConfig, or ./SCFile.
A bare sclc does the same when a ResourceList is piped in.

Examples:
  sclc fn < resource-list.yaml
  sclc fn --strict SCFile < resource-list.yaml`,
		Flags: inputFlags(), Action: s.fn,
	}
}

func (s *session) fn(c *cli.Context) error {
	opts, err := inputOptions(c)
	if err != nil {
		return err
	}
	if c.NArg() > 1 || len(splitArgs(c.Args().Slice()).paths) > 0 {
		return usagef("fn takes only a rules file: the ResourceList goes on standard input")
	}
	if s.stdinIsTerminal() {
		return usagef("pipe a ResourceList in")
	}
	data, err := files.Read(files.Stdin, s.stdin, limit.ManifestBytes)
	if err != nil {
		return err
	}
	list, found := krm.Parse(files.StdinName, data)
	if list == nil {
		return s.report(found)
	}
	out, found, err := compileList(c, list, data, opts)
	if err != nil {
		return err
	}
	if out != nil {
		data = out.Bytes()
	}
	answer, faults := list.Answer(data, found)
	// kustomize shows standard error and not the results, so the findings go to both.
	return cmp.Or(s.print(string(answer)), s.report(append(found, faults...)))
}

// compileList returns no output after an error in the input. Flags override the functionConfig.
func compileList(c *cli.Context, list *krm.List, data []byte, opts sema.Options) (*codegen.Output, diag.List, error) {
	config, found := list.Config()
	if found.HasErrors() {
		return nil, found, nil
	}
	opts.Namespace, opts.Owner = cmp.Or(opts.Namespace, config.Namespace), cmp.Or(opts.Owner, config.Owner)
	name, text, err := functionRules(config, c.Args().First())
	if err != nil {
		return nil, diag.List{code.InvalidOption.Error(config.At, "%s", err).
			WithHelp("put the rules under data.rules or spec.rules of the functionConfig, or name their file under file")}, nil
	}
	var included parser.Files = new(parser.Disk)
	if name == krm.InlineName {
		included = noFiles{}
	}
	in := analyze(name, text, included, opts)
	if in.found.HasErrors() {
		return nil, in.found, nil
	}
	in.manifests = []sema.Manifest{{Name: files.StdinName, Data: data}}
	return in.compile(c.Context, codegen.Options{Options: opts})
}

// noFiles keeps inline rules off the disk: they may come from anyone, and a function has no folder of its own.
type noFiles struct{}

var errInline = errors.New("rules that stand in the functionConfig read no file")

func (noFiles) Find(_, _ string) (string, error) { return "", errInline }
func (noFiles) Read(string) ([]byte, error)      { return nil, errInline }

// functionRules reads the named file, or else the rules of the functionConfig, or else ./SCFile.
func functionRules(config krm.Config, path string) (name string, text []byte, err error) {
	if path == "" && config.Rules != nil {
		return krm.InlineName, []byte(*config.Rules), nil
	}
	name = cmp.Or(path, config.File, defaultRules)
	text, err = files.Read(name, nil, limit.RulesBytes)
	return name, text, err
}

func (s *session) stdinIsTerminal() bool {
	f, ok := s.stdin.(*os.File)
	return s.stdin == nil || ok && term.IsTerminal(int(f.Fd()))
}

// calledAsFunction reports whether a ResourceList is piped in, and then leaves it to be read again.
// kustomize runs a function with no arguments.
func (s *session) calledAsFunction() bool {
	if s.stdinIsTerminal() {
		return false
	}
	// A script or a remote shell can leave a pipe open and never write to it.
	const wait = 3 * time.Second
	in := bufio.NewReader(s.stdin)
	started := make(chan struct{})
	go func() {
		_, _ = in.Peek(1) // ReadAll meets any error again
		close(started)
	}()
	select {
	case <-time.After(wait):
		return false
	case <-started:
	}
	data, err := io.ReadAll(io.LimitReader(in, limit.ManifestBytes+1))
	if err != nil || len(data) == 0 {
		return false
	}
	s.stdin = bytes.NewReader(data)
	if bytes.Contains(data, []byte("kind: ResourceList")) { // even a damaged one, so that the fault is reported
		return true
	}
	list, _ := krm.Parse(files.StdinName, data)
	return list != nil
}

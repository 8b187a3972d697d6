package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

const defaultRules = "SCFile"

func formatFlag() cli.Flag {
	return &cli.StringFlag{Name: "format", Value: string(report.Text), Usage: "write diagnostics as `FORMAT`: text, json, sarif or github"}
}

// checkFormat reports a --format that is not one for diagnostics.
func checkFormat(c *cli.Context) error {
	return choice("format", c.String("format"), report.Formats()...)
}

// inputFlags are the flags that inputOptions reads.
func inputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "namespace", Aliases: []string{"n"}, Usage: "the `NAMESPACE` of objects that name none"},
		&cli.StringFlag{Name: "owner", Usage: "mark generated items with `NAME`, and replace only those"},
		&cli.StringSliceFlag{Name: "template-path", Usage: "add a kind of workload, as `KIND=PATH` (repeatable)"},
		&cli.StringSliceFlag{Name: "ignore", Usage: "leave out the findings with this `CODE` (repeatable)"},
		&cli.BoolFlag{Name: "strict", Usage: "make warnings errors"},
	}
}

func inputOptions(c *cli.Context) (sema.Options, error) {
	ignore, err := knownCodes(c.StringSlice("ignore"))
	if err != nil {
		return sema.Options{}, err
	}
	opts := sema.Options{
		Namespace: c.String("namespace"), Owner: c.String("owner"), TemplatePaths: c.StringSlice("template-path"),
		Ignore: ignore, Strict: c.Bool("strict"),
	}
	if err := opts.Validate(); err != nil {
		return opts, usagef("%s", err)
	}
	return opts, nil
}

// sources names what a command is to read.
type sources struct {
	rules  string // empty for none
	paths  []string
	output string // left out of folders
}

// splitArgs takes the first argument for the rules file, unless it is plainly a PATH.
func splitArgs(args []string) sources {
	if len(args) == 0 || args[0] == files.Stdin || files.HasManifestEnding(args[0]) || files.IsFolder(args[0]) {
		return sources{paths: args}
	}
	return sources{rules: args[0], paths: args[1:]}
}

// inputs is what the sources held.
type inputs struct {
	program   *sema.Program // nil without a rules file
	manifests []sema.Manifest
	found     diag.List // so far, under the user's policy; an error among them ends the command
}

// load reads the sources and analyses the rules.
func (s *session) load(from sources, opts sema.Options) (inputs, error) {
	if slices.Contains(from.paths, "") {
		return inputs{}, usagef("one of the paths is empty")
	}
	var in inputs
	if from.rules != "" {
		data, err := files.Read(from.rules, s.stdin, limit.RulesBytes)
		if in.found, err = tooLarge(err); err != nil || len(in.found) > 0 {
			return in, missingRules(from.rules, err)
		}
		file, syntax := parser.Parse(from.rules, data)
		in.program, in.found = sema.Analyze(file)
		in.found = code.Policy{Ignore: opts.Ignore, Strict: opts.Strict}.Apply(append(syntax, in.found...))
	}
	if !slices.Contains(from.paths, files.Stdin) { // a line of progress would garble what is typed there
		s.working("reading the manifests")
	}
	read, err := files.Manifests(from.paths, s.stdin, from.output)
	if err != nil {
		large, err := tooLarge(err)
		in.found.Add(large...)
		return in, err
	}
	if len(read) == 0 && len(from.paths) > 0 {
		return in, fmt.Errorf("there is no .yaml, .yml or .json file in %s", spell.List(from.paths, "or"))
	}
	for _, f := range read {
		in.manifests = append(in.manifests, sema.Manifest(f))
	}
	return in, nil
}

// with returns the findings so far and those of a later phase.
func (in inputs) with(more diag.List) diag.List { return slices.Concat(in.found, more).Sorted() }

// tooLarge makes a finding of a file beyond its limit, which is a fault of the input. Any other error stays one.
func tooLarge(err error) (diag.List, error) {
	large, ok := errors.AsType[*files.TooLarge](err)
	if !ok {
		return nil, err
	}
	at := (&diag.Source{Name: large.Name}).Span(0, 0)
	return diag.List{code.Limit.Error(at, "the file is larger than %d MiB", large.Most>>20).WithHelp("split it into smaller files")}, nil
}

func missingRules(name string, err error) error {
	if name == defaultRules && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w\nname the rules file as the first argument, or start one: echo 'required: web ^ web' > SCFile", err)
	}
	return err
}

package cli

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/sema"
)

func (s *session) compileCommand() *cli.Command {
	return &cli.Command{
		Name: "compile", Usage: "write the rules into manifests", ArgsUsage: "[flags] [SCFile] PATH...",
		Description: `Checks the rules and writes them into the manifests, which go to standard output.
A PATH is a file, a folder, or - for standard input. The rules are ./SCFile unless a file is named.

Examples:
  sclc compile SCFile pod.yaml -o pod.gen.yaml
  sclc compile -w k8s/                  rewrite the files
  sclc compile -d k8s/                  in CI: exit 1 if a file is stale
  kustomize build | sclc compile -`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the result to `FILE`"},
			&cli.BoolFlag{Name: "write", Aliases: []string{"w"}, Usage: "rewrite each file in place"},
			&cli.BoolFlag{Name: "diff", Aliases: []string{"d"}, Usage: "print a unified diff, and exit 1 if there is one"},
			&cli.StringSliceFlag{Name: "select", Usage: "patch only the workload `KIND/NAME` (repeatable)"},
			&cli.StringFlag{Name: "emit", Value: string(codegen.YAML), Usage: "the `FORM` of the result: yaml, jsonpatch, kustomize or kuscia"},
			&cli.StringFlag{Name: "role", Usage: "with --emit kuscia, the `ROLE` of each converted template"},
		}, inputFlags(), []cli.Flag{formatFlag()}),
		Before: checkFormat, Action: s.compile,
	}
}

func (s *session) compile(c *cli.Context) error {
	from, opts, err := compileRequest(c)
	if err != nil {
		return err
	}
	in, err := s.load(from, opts.Options)
	if err != nil {
		return err
	}
	if in.found.HasErrors() {
		return s.report(c, s.stderr, in.found)
	}
	s.working("compiling")
	out, found := codegen.Compile(in.program, in.manifests, opts)
	if err := s.report(c, s.stderr, in.with(found)); err != nil {
		return err
	}
	switch {
	case c.Bool("write"):
		s.working("writing")
		return files.Write(changes(out)...)
	case c.Bool("diff"):
		return s.printDiffs(changes(out))
	case from.output != "":
		return files.Write(outputChange(from.output, out, in.manifests))
	}
	_, err = out.WriteTo(s.stdout)
	return outputError(err)
}

// compileRequest reads the command line, and refuses one that would lose a file.
func compileRequest(c *cli.Context) (sources, codegen.Options, error) {
	from := splitArgs(c.Args().Slice())
	from.rules = cmp.Or(from.rules, defaultRules)
	if output := c.String("output"); output != "-" {
		from.output = output
	}
	base, err := inputOptions(c)
	overInput := slices.ContainsFunc(from.paths, func(path string) bool { return files.Same(path, from.output) })
	opts := codegen.Options{
		Options: base, Select: c.StringSlice("select"), Emit: codegen.Emit(c.String("emit")), Role: c.String("role"),
		InPlace: c.Bool("write") || c.Bool("diff") || overInput,
	}
	switch err = cmp.Or(err, exclusive(c, "o", "w", "d")); {
	case err != nil:
	case len(from.paths) == 0:
		err = usagef("name the manifests to compile: a file, a folder, or - for standard input")
	case c.Bool("write") && slices.Contains(from.paths, files.Stdin):
		err = usagef("-w cannot rewrite standard input: name a file, or leave -w out")
	case files.Same(from.output, from.rules):
		err = usagef("-o %s would overwrite the rules: name another file", from.output)
	case files.IsFolder(from.output):
		err = usagef("-o %s is a folder: name a file, or use -w to rewrite each manifest in place", from.output)
	case overInput && len(from.paths) > 1:
		err = usagef("-o %s would overwrite one input with all of them: name another file, or use -w", from.output)
	default:
		if err = opts.Validate(); err != nil {
			err = usagef("%s", err)
		}
	}
	return from, opts, err
}

func changes(out *codegen.Output) (all []files.Change) {
	for _, f := range out.Files {
		if f.Changed() {
			all = append(all, files.Change{Name: f.Name, Old: f.Old(), New: f.Bytes()})
		}
	}
	return all
}

// outputChange is the change that -o makes. Over its own input it takes the care that -w does.
func outputChange(name string, out *codegen.Output, manifests []sema.Manifest) files.Change {
	change := files.Change{Name: name, New: out.Bytes()}
	if len(manifests) == 1 && files.Same(manifests[0].Name, name) {
		change.Old = manifests[0].Data
	}
	return change
}

// printDiffs returns errFound if there is any change to print.
func (s *session) printDiffs(changes []files.Change) error {
	for _, change := range changes {
		if err := s.print(change.Diff()); err != nil {
			return err
		}
	}
	if len(changes) > 0 {
		return errFound
	}
	return nil
}

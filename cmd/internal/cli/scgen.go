package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/cmd/internal/kubectl"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/sema"
)

func Scgen(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := newSession("kubectl scgen", stdin, stdout, stderr)
	root, why := s.scgenCommand(), s.scgenWhyCommand()
	if len(args) > 1 && args[0] == completeWord {
		return s.exit(s.print(completeScgen(root, why, args[1:])))
	}
	flags := slices.Concat(root.Flags, why.Flags)
	args = withEquals(flags, args)
	// As a subcommand, why would make every other first argument an unknown command.
	if i := firstArgument(flags, args); i >= 0 && args[i] == "why" {
		root = &cli.Command{Name: s.name, Subcommands: []*cli.Command{why}}
		args = append([]string{"why"}, slices.Delete(slices.Clone(args), i, i+1)...)
	}
	return s.run(root, args)
}

func (s *session) scgenCommand() *cli.Command {
	return &cli.Command{
		Name: s.name, ArgsUsage: "[flags] (-name POD | -label KEY:VALUE | KIND/NAME | KIND NAME)",
		Description: `Fetches a workload from the cluster, and writes a manifest of it that follows the rules in ./SCFile.
Only --apply changes the cluster. A flag may have one dash or two. Those from --namespace on are passed to kubectl.

Examples:
  kubectl scgen -name=appa                        write newpod.yaml
  kubectl scgen -label app:web -o -               print every pod with that label
  kubectl scgen deployment web --apply --dry-run  show what a patch would add
  kubectl scgen deployment/web --apply            patch the Deployment
  kubectl scgen why db-1                          say why a pod is Pending; see "kubectl scgen why --help"`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "name", Usage: "fetch the pod `POD`"},
			&cli.StringSliceFlag{Name: "label", Aliases: []string{"l"}, Usage: "fetch every pod with the label `KEY:VALUE` (repeatable)"},
			&cli.StringFlag{Name: "file", Aliases: []string{"f"}, Value: defaultRules, Usage: "read the rules from `FILE`, and not from ./SCFile"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "newpod.yaml", Usage: "write to `FILE`, or - for standard output, and not to newpod.yaml"},
			&cli.BoolFlag{Name: "apply", Usage: "patch the controller in the cluster, and write no file"},
			dryRunFlag(), versionFlag(),
		}, inputFlags("template-path", "kube-version", "admission", "ignore", "strict"), kubectlFlags()),
		Action: s.scgen,
	}
}

type plugin struct {
	*session
	context *cli.Context
	client  kubectl.Client
	query   kubectl.Query
	dryRun  dryRun
	opts    sema.Options
	rules   inputs
}

func (s *session) scgen(c *cli.Context) (err error) {
	if c.Bool("version") {
		return s.print("kubectl-scgen " + Version() + "\n")
	}
	p := &plugin{session: s, context: c}
	if err := p.readFlags(); err != nil {
		return err
	}
	p.rules, err = s.load(sources{rules: c.String("file"), output: c.String("output")}, p.opts)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no rules file %s\nname one with -f, or start one: echo 'required: appa ^ appb' > SCFile", c.String("file"))
	} else if err != nil {
		return err
	}
	objects, err := p.fetch()
	if err != nil {
		return err
	}
	p.askVersion()
	if c.Bool("apply") {
		return p.apply(objects)
	}
	return p.write(objects)
}

func (p *plugin) readFlags() (err error) {
	c := p.context
	p.client = kubectlClient(c)
	if p.dryRun, err = dryRunOf(c); err != nil {
		return err
	}
	if p.query, err = scgenQuery(c); err != nil {
		return err
	}
	if p.opts, err = inputOptions(c); err != nil {
		return err
	}
	p.client.TemplatePaths = p.opts.TemplatePaths
	switch output := c.String("output"); {
	case output == "yaml" || output == "json":
		return usagef("-o names a file here, not a format: write -o - to print the YAML")
	case output != "-" && files.Same(output, c.String("file")):
		return usagef("-o %s would overwrite the rules: name another file", output)
	case files.IsFolder(output):
		return usagef("-o %s is a folder: name a file", output)
	}
	return exclusive(c, "apply", "o")
}

func scgenQuery(c *cli.Context) (kubectl.Query, error) {
	if c.NArg() > 2 {
		return kubectl.Query{}, usagef("name one workload, as KIND/NAME or KIND NAME")
	}
	var queries []kubectl.Query
	for _, arg := range joinKindAndName(c.Args().Slice()) {
		if kind, name, _ := strings.Cut(arg, "/"); kind == "" || name == "" {
			return kubectl.Query{}, usagef("%s does not name a workload: write KIND/NAME or KIND NAME, as in deployment/web or pod appa", spell.Quote(arg))
		}
		queries = append(queries, kubectl.Query{Object: arg})
	}
	if c.IsSet("name") {
		queries = append(queries, kubectl.Query{Object: "pod/" + strings.TrimPrefix(c.String("name"), "pod/")})
	}
	var pairs []string
	for _, label := range c.StringSlice("label") {
		key, value, ok := strings.Cut(strings.NewReplacer("：", ":", "=", ":").Replace(label), ":")
		if !ok || key == "" || strings.ContainsAny(key+value, ":,!()<>") { // these would be operators in a selector
			return kubectl.Query{}, usagef("%s is not a label: write KEY:VALUE, as in app:web, and repeat -label for more", spell.Quote(label))
		}
		pairs = append(pairs, key+"="+value)
	}
	if len(pairs) > 0 {
		queries = append(queries, kubectl.Query{Selector: strings.Join(pairs, ",")})
	}
	if len(queries) != 1 {
		return kubectl.Query{}, usagef("say what to fetch, with one of -name POD, -label KEY:VALUE and KIND/NAME")
	}
	return queries[0], nil
}

// fetch shows no progress, because kubectl's credential helpers may be using the terminal.
func (p *plugin) fetch() ([]kubectl.Object, error) {
	p.stopProgress()
	return p.client.Get(p.context.Context, p.query)
}

// askVersion makes the server's version the target, unless the user has named one.
func (p *plugin) askVersion() {
	if p.opts.KubeVersion != "" || (*ir.Program)(p.rules.program).Target().Version != 0 {
		return
	}
	if v, err := p.client.ServerVersion(p.context.Context); err == nil {
		p.opts.KubeVersion = v.String()
	} else {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		p.warn("note: " + cause + "\nthe rules are not judged by the cluster's version: name it with --kube-version")
	}
}

func (p *plugin) compile(objects []kubectl.Object, emit codegen.Emit) (*codegen.Output, diag.List, error) {
	in := p.rules
	in.manifests = xslices.Map(objects, func(o kubectl.Object) sema.Manifest { return sema.Manifest{Name: o.String(), Data: o.Manifest} })
	return in.compile(p.context.Context, codegen.Options{Options: p.opts, Emit: emit})
}

func (p *plugin) write(objects []kubectl.Object) error {
	out, found, err := p.compile(objects, codegen.YAML)
	if err != nil {
		return err
	}
	if err := p.report(found); err != nil {
		return err
	}
	p.noteControllers(objects)
	if p.dryRun == dryRunServer {
		p.warn("note: without --apply there is no patch, so the server has judged nothing")
	}
	output, names := p.context.String("output"), spell.List(xslices.Map(objects, kubectl.Object.String), "and")
	switch {
	case output == "-":
		return p.print(string(out.Bytes()))
	case p.dryRun != dryRunNone:
		return p.print(fmt.Sprintf("would write %s to %s (dry run)\n", names, output))
	}
	if err := files.Write(p.warn, files.Change{Name: output, New: out.Bytes()}); err != nil {
		return err
	}
	return p.print(fmt.Sprintf("wrote %s to %s\n", names, output))
}

// noteControllers names each controller that would undo a change to one of the objects.
func (p *plugin) noteControllers(objects []kubectl.Object) {
	for _, o := range xslices.UniqueBy(objects, func(o kubectl.Object) string { return o.Controller }) {
		if o.Controller != "" {
			p.warn(fmt.Sprintf("note: %s is managed by %s, which may undo this: for the rules to last, put them there", o, o.Controller))
		}
	}
}

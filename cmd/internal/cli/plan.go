package cli

import (
	"cmp"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/sema"
)

func (s *session) planCommand() *cli.Command {
	return &cli.Command{
		Name: "plan", Usage: "see whether a change fits a cluster, rolls out, and survives a loss", ArgsUsage: "[flags] [SCFile] [PATH...]",
		Description: `Applies the manifests over what runs now: it places every replica as the scheduler's filters allow, and follows each update.
It works from files, and exits with 1 if the pods cannot fit, or an update or a drain cannot finish.

Examples:
  ` + plan.DumpCommand + `
  sclc plan SCFile k8s/ --cluster cluster.yaml
  sclc plan --cluster cluster.yaml --lose zone --drain --scale --grow
  sclc plan new/ --before old/ --zones 3 --per-zone 2`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "cluster", Usage: "read the nodes and what runs on them from `FILE`, as kubectl get prints them (repeatable)"},
			&cli.StringSliceFlag{Name: "before", Usage: "place the earlier release in `PATH` first (repeatable)"},
			&cli.StringFlag{Name: "nodes", Usage: "read only the nodes from `FILE`, as kubectl get nodes -o yaml prints them"},
			&cli.IntFlag{Name: "zones", Usage: "make up a cluster of `N` zones"},
			&cli.IntFlag{Name: "per-zone", Usage: "with `M` nodes in each"},
			&cli.StringFlag{Name: "node-size", Usage: "and each of this `SIZE`, as in cpu=4,memory=16Gi"},
			&cli.StringSliceFlag{Name: "lose", Usage: "`WHAT` to take away, each in turn (repeatable): node or zone"},
			&cli.BoolFlag{Name: "drain", Usage: "drain each node in turn, within the budgets, as an upgrade does"},
			&cli.BoolFlag{Name: "scale", Usage: "see whether every autoscaler's maximum fits"},
			&cli.BoolFlag{Name: "grow", Usage: "find the fewest nodes to add, so that every question has a good answer"},
			&cli.DurationFlag{Name: "timeout", Value: 10 * time.Second, Usage: "stop after `TIME`, 10s by default, and say what is left unsettled"},
		}, inputFlags(), s.folderFlags(), []cli.Flag{s.formatFlag(htmlFormat)}),
		Action: s.plan,
	}
}

func (s *session) plan(c *cli.Context) error {
	s.diagnostics = s.stdout
	from := splitArgs(c.Args().Slice())
	opts, err := folderOptions(c)
	if err := cmp.Or(err, checkPlanFlags(c, from)); err != nil {
		return err
	}
	request := plan.Request{Policy: driver.Settings(opts).Policy(), Real: !c.IsSet("zones"), Scale: c.Bool("scale"), Grow: c.Bool("grow")}
	request.Options = solver.Options{Timeout: c.Duration("timeout"), Drain: c.Bool("drain"), Layout: s.format == htmlFormat}
	for _, what := range xslices.SortedUnique(c.StringSlice("lose")) {
		key, _ := selector.Shorthand(what)
		request.Lose = append(request.Lose, key)
	}
	opts.Namespace = cmp.Or(opts.Namespace, "default")
	opts.Strict = false // a warning must not stop the plan; the request makes it an error at the end
	in, err := s.load(from, opts)
	if err != nil {
		if in.found, err = splitFindings(err); err != nil { // findings wait for those of the nodes, and a verdict
			return err
		}
	}
	planned := s.subject // which gives way to the file of the nodes, if there is one
	var faults diag.List
	if request.Nodes, faults, err = s.planNodes(c); err != nil {
		return err
	}
	if request.Cluster, err = s.planObjects(c, "cluster", opts, &faults); err != nil {
		return err
	}
	if request.Before, err = s.planObjects(c, "before", opts, &faults); err != nil {
		return err
	}
	request.Found = in.with(faults)
	if request.Found.HasErrors() {
		return s.printPlan(plan.Answer{Result: solver.Result{Verdict: solver.Unknown, Found: request.Policy.Apply(request.Found)}})
	}
	s.showProgress("planning")
	reader := plan.Reader{Namespace: opts.Namespace}
	project := sema.NewProject(in.program, in.manifests, opts)
	unit := (*driver.Unit)(project)
	unit.Use(reader.Pass())
	checked, err := s.checkProject(c.Context, project)
	if err != nil {
		return err
	}
	request.Project = unit.Project()
	request.Found.Add(checked.Diagnostics...)
	if len(from.paths) > 0 { // rules do not apply to a cluster
		request.Found.Add(unjudgedRules(from, checked.Seen, opts)...)
	}
	if len(from.paths) > 0 && checked.Seen.Workloads == 0 { // the lack is not the cluster's
		s.subject = planned
	}
	answer, err := reader.Plan(c.Context, request)
	if err != nil {
		return err
	}
	return s.printPlan(answer)
}

func checkPlanFlags(c *cli.Context, from sources) error {
	zones, perZone := c.Int("zones"), c.Int("per-zone")
	inputs := slices.Concat(from.paths, c.StringSlice("cluster"), c.StringSlice("before"))
	piped := len(xslices.Filter([][]string{from.paths, {c.String("nodes")}, c.StringSlice("cluster"), c.StringSlice("before")}, func(paths []string) bool {
		return slices.Contains(paths, files.Stdin)
	}))
	switch synthetic := c.IsSet("zones") || c.IsSet("per-zone"); {
	case len(from.paths) == 0 && from.rules != "" && (c.Bool("drain") || c.Bool("scale") || c.Bool("grow")):
		return usagef("%s is read as a rules file, since --drain, --scale and --grow take no value: leave it out, or name the manifests to plan too", spell.Quote(from.rules))
	case len(from.paths) == 0 && (!c.IsSet("cluster") || from.rules != ""):
		return usagef("name the manifests to plan: a file, a folder, or - for standard input")
	case slices.Contains(inputs, ""):
		return usagef("one of the paths is empty")
	case synthetic && c.IsSet("nodes"), !synthetic && !c.IsSet("nodes") && !c.IsSet("cluster"):
		return usagef("say which cluster: --cluster FILE, or else either --nodes FILE, or --zones N --per-zone M")
	case c.IsSet("node-size") && !synthetic:
		return usagef("--node-size is for made-up nodes: give --zones N --per-zone M too, or leave it out")
	case synthetic && (zones < 1 || perZone < 1):
		return usagef("a made-up cluster needs both --zones and --per-zone, each 1 or more")
	case synthetic && zones > limit.Nodes/perZone:
		return usagef("a made-up cluster can have at most %d nodes", limit.Nodes)
	case piped > 1:
		return usagef("standard input can hold the nodes or the manifests, but not both; the same goes for --cluster and --before")
	case c.Duration("timeout") <= 0:
		return usagef("--timeout must be more than 0, as in 30s")
	}
	for _, what := range c.StringSlice("lose") {
		if err := choice("lose", what, "node", "zone"); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) planNodes(c *cli.Context) ([]solver.Node, diag.List, error) {
	if !c.IsSet("nodes") { // with no zones, that is none
		return madeUpNodes(c)
	}
	data, err := files.Read(c.String("nodes"), s.stdin, limit.ManifestBytes)
	if err != nil {
		found, err := splitFindings(err)
		return nil, found, err
	}
	s.subject = files.Name(c.String("nodes"))
	nodes, found := plan.ReadNodes(s.subject, data)
	return nodes, found, nil
}

func madeUpNodes(c *cli.Context) ([]solver.Node, diag.List, error) {
	nodes := plan.MakeUp(c.Int("zones"), c.Int("per-zone"))
	if !c.IsSet("node-size") {
		return nodes, nil, nil
	}
	size, err := plan.ParseNodeSize(c.String("node-size"))
	if err != nil {
		return nil, nil, usagef("--node-size: %v", err)
	}
	for i := range nodes {
		nodes[i].Allocatable = size
	}
	return nodes, nil, nil
}

// planObjects reads the paths of a flag, if it is set. It adds to the faults a file that is too large.
func (s *session) planObjects(c *cli.Context, flag string, opts sema.Options, faults *diag.List) (*plan.Objects, error) {
	paths := c.StringSlice(flag)
	if len(paths) == 0 {
		return nil, nil
	}
	read, err := files.Manifests(paths, s.stdin, files.Omit{Globs: s.exclude})
	large, err := splitFindings(err)
	if faults.Add(large...); err != nil || len(large) > 0 {
		return nil, err
	} else if len(read) == 0 {
		return nil, noManifests(paths)
	}
	inputs := xslices.Map(read, func(m sema.Manifest) driver.Input { return driver.Input(m) })
	if flag == "before" {
		return plan.ReadRelease(c.Context, inputs, driver.Settings(opts))
	}
	if !c.IsSet("nodes") {
		s.setSubject("", read)
	}
	return plan.ReadCluster(c.Context, inputs, driver.Settings(opts))
}

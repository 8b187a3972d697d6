package plan

import (
	"cmp"
	"context"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/admission"
	"github.com/sclc/sclc/internal/plan/nodepool"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/plan/storage"
)

// Objects is all that bears on placement in some inputs, in their order.
type Objects struct {
	Found diag.List // what keeps them from being used, or from being trusted

	nodes      []solver.Node
	workloads  []*workload
	namespaces []namespace
	references []reference
	budgets    []*ir.DisruptionBudget
	scalers    []scaler
	policies   []admission.Object
	storage    []storage.Object
	pools      []nodepool.Pool
	stamps     []stamp

	images    []*driver.AppImage
	parties   []*driver.Party
	unplanned []*ir.Workload // Kuscia's tasks, jobs and bare templates
}

type namespace struct {
	name   string
	labels selector.Labels
}

type identity struct{ namespace, kind, name string }

// joined returns the objects of several inputs, of which some may be nil, as if they were one.
func joined(inputs ...*Objects) *Objects {
	all := &Objects{}
	for _, o := range inputs {
		if o == nil {
			continue
		}
		all.Found.Add(o.Found...)
		all.nodes, all.workloads = append(all.nodes, o.nodes...), append(all.workloads, o.workloads...)
		all.namespaces, all.references = append(all.namespaces, o.namespaces...), append(all.references, o.references...)
		all.budgets, all.scalers = append(all.budgets, o.budgets...), append(all.scalers, o.scalers...)
		all.policies, all.storage = append(all.policies, o.policies...), append(all.storage, o.storage...)
		all.pools, all.stamps = append(all.pools, o.pools...), append(all.stamps, o.stamps...)
		all.images, all.parties, all.unplanned = append(all.images, o.images...), append(all.parties, o.parties...), append(all.unplanned, o.unplanned...)
	}
	return all
}

// Reader reads what the solver needs of each document.
type Reader struct {
	Namespace string // of the objects that name none; "default" if it is empty

	isCluster bool
	documents driver.Collector[*Objects]
	sources   driver.Collector[*diag.Source] // that hold an object or a list, even an empty one
}

func (r *Reader) Pass() driver.Pass { return driver.Pass{AfterBind: r.visit} }

func (r *Reader) objects(project *driver.Project) *Objects {
	all := joined(r.documents.All(project)...)
	all.images, all.parties = project.AppImages, project.Parties
	return all
}

func (r *Reader) visit(d *driver.Document) {
	reader, all := manifest.Reader{}, &Objects{}
	for _, o := range d.Objects {
		r.read(&reader, o, all)
	}
	d.Found.Add(reader.Faults.Diagnostics()...)
	d.Found.Add(cutShort(d.Tree)...)
	r.documents.Add(d, all)
	if d.Tree.EndsWhole() && d.Tree.Whole().Root().Get("kind").Str() != "" {
		r.sources.Add(d, d.File.Source)
	}
}

func (r *Reader) read(reader *manifest.Reader, o *manifest.Object, all *Objects) {
	d, home := &reader.Decoder, cmp.Or(r.Namespace, "default")
	if o.Fetched() {
		all.stamps = append(all.stamps, stampOf(o))
	}
	for _, t := range o.Templates {
		t.Recreated = false // a plan leaves a running pod on its node
		if !t.IsPatch && !t.Kind.Blueprint && t.HasPods() && !isTestHook(o) {
			all.workloads = append(all.workloads, readWorkload(d, t))
		}
	}
	if ref, ok := referenceOf(o); ok {
		all.references = append(all.references, ref)
	}
	if readKusciaObject(o, all); o.IsKnown {
		return
	}
	if o.Is("", "Namespace") {
		all.namespaces = append(all.namespaces, namespace{o.Name, labelsOf(reader, o.Node)})
	} else if o.Kind == "Node" && o.Group() == "" && r.isCluster {
		all.nodes = append(all.nodes, readNode(reader, o))
	} else if budget, ok := reader.Budget(o, home); ok {
		all.budgets = append(all.budgets, budget)
	} else if s, ok := readScaler(d, o, home); ok {
		all.scalers = append(all.scalers, s)
	} else if policy, ok := admission.Read(d, o, home); ok {
		all.policies = append(all.policies, policy)
	} else if object, ok := storage.Read(d, o, home); ok {
		object.Listed = r.isCluster || o.Fetched()
		all.storage = append(all.storage, object)
	} else if pool, ok := nodepool.Read(d, o); ok {
		all.pools = append(all.pools, pool)
	}
}

// ReadCluster reads the objects of a cluster, with no rules and no lints. It fails only if the context ends.
func ReadCluster(ctx context.Context, inputs []driver.Input, settings driver.Settings) (*Objects, error) {
	return (&Reader{Namespace: settings.Namespace, isCluster: true}).readAsTheyStand(ctx, inputs, settings)
}

// ReadRelease is ReadCluster for the manifests of an earlier release.
func ReadRelease(ctx context.Context, inputs []driver.Input, settings driver.Settings) (*Objects, error) {
	return (&Reader{Namespace: settings.Namespace}).readAsTheyStand(ctx, inputs, settings)
}

func (r *Reader) readAsTheyStand(ctx context.Context, inputs []driver.Input, settings driver.Settings) (*Objects, error) {
	unit := driver.NewUnit(nil, inputs, settings)
	project, err := unit.Load(ctx, driver.RejectFaultyFields, r.Pass())
	if err != nil {
		return nil, err
	}
	all := r.objects(project)
	all.Found = xslices.Filter(project.Found, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
	if len(all.Found) == 0 && r.isCluster {
		all.Found = r.emptyInputs(project)
	}
	for i, d := range all.Found {
		if r.isCluster && d.Code == string(code.InvalidYAML) {
			all.Found[i].Help += "; or, if the dump was cut short, " + dumpAgain
		}
	}
	return all, nil
}

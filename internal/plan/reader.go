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
	"github.com/sclc/sclc/internal/yaml/tree"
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
	stamps     []*stamp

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
		if o != nil {
			all.add(o)
		}
	}
	return all
}

func (o *Objects) add(more *Objects) {
	o.Found.Add(more.Found...)
	o.nodes, o.workloads = append(o.nodes, more.nodes...), append(o.workloads, more.workloads...)
	o.namespaces, o.references = append(o.namespaces, more.namespaces...), append(o.references, more.references...)
	o.budgets, o.scalers = append(o.budgets, more.budgets...), append(o.scalers, more.scalers...)
	o.policies, o.storage = append(o.policies, more.policies...), append(o.storage, more.storage...)
	o.pools, o.stamps = append(o.pools, more.pools...), append(o.stamps, more.stamps...)
	o.images, o.parties, o.unplanned = append(o.images, more.images...), append(o.parties, more.parties...), append(o.unplanned, more.unplanned...)
}

// Reader reads what the solver needs of each document.
type Reader struct {
	Namespace string // of the objects that name none; "default" if it is empty

	isCluster bool
	families  *families // nil if each pod must go through the other passes too
	documents driver.Collector[reading]
	sources   driver.Collector[*diag.Source] // that hold an object or a list, even an empty one
}

// reading is what one document gave: some objects, or a sibling.
type reading struct {
	*Objects
	sibling *workload
}

func (r *Reader) Pass() driver.Pass { return driver.Pass{AfterBind: r.visit} }

func (r *Reader) objects(project *driver.Project) *Objects {
	documents := r.documents.All(project)
	all := &Objects{images: project.AppImages, parties: project.Parties, workloads: make([]*workload, 0, len(documents)), stamps: make([]*stamp, 0, len(documents))}
	for _, d := range documents {
		if d.sibling == nil {
			all.add(d.Objects)
		} else if all.workloads = append(all.workloads, d.sibling); d.sibling.fetched {
			all.stamps = append(all.stamps, &d.sibling.sibling.stamp)
		}
	}
	return all
}

func (r *Reader) visit(d *driver.Document) {
	reader, all := manifest.Reader{}, &Objects{}
	for _, o := range d.Objects {
		if r.read(&reader, o, all); r.isCluster {
			d.Found.Add(misspeltKind(o)...)
		}
	}
	d.Found.Add(reader.Faults.Diagnostics()...)
	d.Found.Add(cutShort(d.Tree)...)
	r.documents.Add(d, reading{Objects: all})
	if len(d.Objects) == 1 && len(all.workloads) == 1 && len(all.references) == 0 && !d.Found.HasErrors() && r.families != nil {
		r.families.add(d.Tree, all.workloads[0])
	}
	if d.Tree.Whole().Root().Get("kind").Str() != "" {
		r.sources.Add(d, d.File.Source)
	}
}

func (r *Reader) takeSibling(f *driver.File, doc *tree.Doc) bool {
	if r.families == nil {
		return false
	}
	pod := r.families.sibling(doc)
	if pod != nil {
		r.documents.AddTaken(f, doc, reading{sibling: pod})
	}
	return pod != nil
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
	return (&Reader{Namespace: settings.Namespace, isCluster: true, families: new(families)}).readAsTheyStand(ctx, inputs, settings)
}

// ReadRelease is ReadCluster for the manifests of an earlier release.
func ReadRelease(ctx context.Context, inputs []driver.Input, settings driver.Settings) (*Objects, error) {
	return (&Reader{Namespace: settings.Namespace, families: new(families)}).readAsTheyStand(ctx, inputs, settings)
}

func (r *Reader) readAsTheyStand(ctx context.Context, inputs []driver.Input, settings driver.Settings) (*Objects, error) {
	unit := driver.NewUnit(nil, inputs, settings)
	project, err := unit.Load(ctx, driver.Pass{Takes: r.takeSibling}, driver.RejectFaultyFields, r.Pass())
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

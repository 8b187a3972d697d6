package plan

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Reader reads what the solver needs of each document. The zero Reader is ready for use.
type Reader struct {
	pods       driver.Collector[collectedPod]
	namespaces driver.Collector[namespace]
	references driver.Collector[reference]
	caveats    driver.Collector[diag.Diagnostic]
}

type namespace struct {
	name   string
	labels selector.Labels
}

type identity struct{ namespace, kind, name string }

type collectedPod struct {
	solver.Pod
	generated  bool // its name is only a prefix
	controller identity
}

func (r *Reader) Pass() driver.Pass { return driver.Pass{AfterBind: r.visit} }

func (r *Reader) visit(d *driver.Document) {
	var reader manifest.Reader
	for _, o := range d.Objects {
		if o.Kind == "Namespace" && o.APIVersion == "v1" {
			r.namespaces.Add(d, namespace{o.Name, labelsOf(&reader, o.Node)})
		}
		if ref, ok := referenceOf(o); ok {
			r.references.Add(d, ref)
		}
		phase := o.Node.Get("status", "phase").Text()
		for _, t := range o.Templates {
			t.Recreated = false // a plan leaves a running pod on its node
			finished := t.Kind.Bare && (phase == "Succeeded" || phase == "Failed")
			if !t.IsPatch && !t.Kind.Blueprint && t.HasPods() && !finished {
				r.caveats.Add(d, caveats(t)...)
				r.pods.Add(d, collectedPod{readPod(&reader.Decoder, t), o.Name == "" && !t.IsDeclared, controllerOf(t)})
			}
		}
	}
	d.Found.Add(reader.Faults.Diagnostics()...)
}

func controllerOf(t *manifest.Template) identity {
	for _, owner := range t.Object.Node.Get("metadata", "ownerReferences").Items() {
		if owner.Get("controller").True() {
			return identity{t.Namespace, owner.Get("kind").Str(), owner.Get("name").Str()}
		}
	}
	return identity{}
}

// listPods keeps the order of the inputs. Of a workload that is given twice the last counts, as with kubectl apply.
func (r *Reader) listPods(project *driver.Project) (pods []solver.Pod, found diag.List) {
	type template struct {
		kind, groups, namespace, name, part string
	}
	index := map[template]int{}
	all, given := r.pods.All(project), map[identity]bool{}
	for _, pod := range all {
		given[identity{pod.Namespace, pod.Kind.Name, pod.Name}] = true
	}
	for _, pod := range all {
		w := pod.Workload
		if w.NodeName == "" && given[pod.controller] {
			continue
		}
		id := template{w.Kind.Name, strings.Join(w.Kind.Groups, " "), w.Namespace, w.Name, w.Part}
		if i, twice := index[id]; twice && !pod.generated && (pods[i].At != w.At || pods[i].Overlay != w.Overlay) {
			found.Add(repeated(pods[i].Workload, w))
			pods[i] = pod.Pod
		} else {
			index[id] = len(pods)
			pods = append(pods, pod.Pod)
		}
	}
	found.Add(slices.Concat(sharedResources(pods), r.caveats.All(project), undeclared(project.Blocks))...)
	for _, ref := range r.references.All(project) {
		if ref.namespace = cmp.Or(ref.namespace, project.Settings.Namespace); !given[ref.identity] {
			found.Add(ref.missing())
		}
	}
	if len(pods) == 0 && !project.Broken {
		found.Add(code.NothingToPlan.Warning(diag.Span{}, "the manifests hold no pod to place").
			WithHelp(manifest.NoWorkloadHelp))
	}
	replicas := 0
	for _, p := range pods {
		replicas += p.Replicas
		if replicas > limit.Replicas {
			return pods, append(found, code.Limit.Error(p.At, "with %s there are more than %d pods to place", p.Workload, limit.Replicas).WithHelp("plan fewer at once"))
		}
	}
	return pods, found
}

func repeated(first, second *ir.Workload) diag.Diagnostic {
	if first.Overlay != "" && second.Overlay != "" {
		return code.RepeatedWorkload.Warning(second.At, "%s is built by both %s and %s, and only the last is planned", second, first.Overlay, second.Overlay).
			WithHelp("name one overlay, as in: sclc plan %s", second.Overlay)
	}
	return code.RepeatedWorkload.Warning(second.At, "%s is given twice, and only this one is planned", second).
		WithRelated(first.At, "this one is left out").WithHelp("name only the files that are deployed together")
}

// sharedResources tells of the first resource that several overlays build under other names, since those are often for other clusters.
func sharedResources(pods []solver.Pod) diag.List {
	built := xslices.Filter(pods, func(p solver.Pod) bool { return p.Overlay != "" })
	for _, twins := range xslices.GroupBy(built, func(p solver.Pod) diag.Span { return p.At }) {
		if overlays := xslices.Unique(xslices.Map(twins, func(p solver.Pod) string { return p.Overlay })); len(overlays) > 1 {
			return diag.List{code.RepeatedWorkload.Note(twins[0].At, "%s each build this workload, and are planned as one cluster", spell.List(overlays, "and")).
				WithHelp("if they are for different clusters, name one overlay, as in: sclc plan %s", overlays[0])}
		}
	}
	return nil
}

// checkCounts refuses the numbers that other commands may guess at, since the verdict depends on them.
func checkCounts(d *tree.Decoder, t *manifest.Template) {
	for _, path := range t.Layout.Replicas.Counts() {
		n, name := t.Get(path), path.Keys[len(path.Keys)-1]
		if count, _ := n.Int(); d.Expect(n, name, tree.Int) && count < 0 {
			d.Faults.Add(code.WrongType.Error(n.Span(), "%s cannot be negative", name).WithHelp("write 0 or more"))
		}
	}
	for _, name := range []string{"maxSurge", "maxUnavailable"} {
		n := t.Parent.Get("strategy", "rollingUpdate", name)
		if t.RollingUpdate == nil || n.Kind() == tree.Null {
			continue
		}
		count, whole := n.Int()
		if !whole && len(validation.IsValidPercent(n.Str())) > 0 || count < 0 {
			d.Faults.Add(code.WrongType.Error(n.Span(), "%s must be a number of pods or a percentage", name).WithHelp("write it as 1 or 25%%, with no quotes around a number"))
		}
	}
}

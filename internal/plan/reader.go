package plan

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Reader reads what the solver needs of each document. The zero Reader is ready for use.
type Reader struct {
	pods       driver.Collector[collectedPod]
	namespaces driver.Collector[namespace]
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
		phase := o.Node.Get("status", "phase").Text()
		for _, t := range o.Templates {
			t.Recreated = false // a plan leaves a running pod on its node
			finished := t.Kind.Bare && (phase == "Succeeded" || phase == "Failed")
			if !t.IsPatch && !t.Kind.Blueprint && !finished {
				r.pods.Add(d, collectedPod{readPod(&reader.Decoder, t), o.Name == "", controllerOf(t)})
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
		kind                  *kube.Kind
		namespace, name, part string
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
		id := template{w.Kind, w.Namespace, w.Name, w.Part}
		if i, twice := index[id]; twice && !pod.generated && (pods[i].At != w.At || pods[i].Overlay != w.Overlay) {
			found.Add(repeated(pods[i].Workload, w))
			pods[i] = pod.Pod
		} else {
			index[id] = len(pods)
			pods = append(pods, pod.Pod)
		}
	}
	found.Add(sharedResources(pods)...)
	if len(pods) == 0 && !project.Broken {
		found.Add(code.NothingToPlan.Warning(diag.Span{}, "the manifests hold no pod to place").
			WithHelp("name the files with the workloads; for a custom kind, add --template-path KIND=PATH"))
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

// readPod works out what a pod takes up on its node, as the API server's defaults and the scheduler have it.
func readPod(d *tree.Decoder, t *manifest.Template) solver.Pod {
	spec := t.Get(t.Layout.PodSpec)
	p := podReader{Decoder: d, Pod: solver.Pod{Workload: t.Workload, HostNetwork: spec.Get("hostNetwork").True()}}
	checkCounts(d, t)

	// Sidecars run beside all that starts after them. Any other init container runs only beside the sidecars so far.
	running, peak := solver.Resources{}, solver.Resources{}
	for _, container := range d.Child(spec, "initContainers", tree.List).Items() {
		during := running
		if container.Get("restartPolicy").Text() == "Always" {
			p.ports(container)
		} else {
			during = maps.Clone(running)
		}
		add(during, p.requests(container))
		raise(peak, during)
	}
	for _, container := range d.Child(spec, "containers", tree.List).Items() {
		add(running, p.requests(container))
		p.ports(container)
	}
	raise(running, peak)
	for name, amount := range p.requests(spec) { // the pod's own request replaces the sum; its limit only fills a gap
		if spec.Get("resources", "requests", string(name)).Exists() || running[name] == 0 {
			running[name] = amount
		}
	}
	add(running, readResources(d, spec.Get("overhead"), "overhead"))
	p.Requests = running
	return p.Pod
}

// checkCounts refuses the numbers that other commands may guess at, since the verdict depends on them.
func checkCounts(d *tree.Decoder, t *manifest.Template) {
	names := []string{"replicas"}
	if t.Kind.RunsToCompletion {
		names = append(names, "parallelism", "completions")
	}
	for _, name := range names {
		n := t.Parent.Get(name)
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

type podReader struct {
	*tree.Decoder
	solver.Pod
}

// requests reads the resources of a container or a pod. A limit with no request is the request too.
func (p *podReader) requests(holder tree.Node) solver.Resources {
	n := p.Child(holder, "resources", tree.Map)
	all := readResources(p.Decoder, n.Get("limits"), "limits")
	maps.Copy(all, readResources(p.Decoder, n.Get("requests"), "requests"))
	if len(all) > 0 && p.RequestsAt.Source == nil {
		p.RequestsAt = holder.Key("resources").Span()
	}
	return all
}

func (p *podReader) ports(container tree.Node) {
	for _, n := range p.Child(container, "ports", tree.List).Items() {
		var port corev1.ContainerPort
		if !n.Get("hostPort").Exists() && !p.HostNetwork || !tree.Decode(p.Decoder, n, "a port", &port) {
			continue
		}
		if p.HostNetwork {
			port.HostPort = cmp.Or(port.HostPort, port.ContainerPort)
		}
		if port.HostIP == "0.0.0.0" {
			port.HostIP = ""
		}
		if port.HostPort > 0 {
			p.Ports = append(p.Ports, solver.HostPort{
				IP: port.HostIP, Protocol: string(cmp.Or(port.Protocol, corev1.ProtocolTCP)), Port: port.HostPort, At: n.Key("hostPort").Span(),
			})
		}
	}
}

func readResources(d *tree.Decoder, n tree.Node, name string) solver.Resources {
	const most = 1 << 50 // so that no sum overflows: a pebibyte
	var list corev1.ResourceList
	tree.Decode(d, n, name, &list)
	amounts := make(solver.Resources, len(list))
	for resource, quantity := range list {
		if size := quantity.AsApproximateFloat64(); size < 0 || size > most {
			at := n.Get(string(resource))
			d.Faults.Add(code.WrongType.Error(at.Span(), "%s is no amount of %s that a node could have", at.Text(), resource).WithHelp("write a quantity such as 2, 500m or 4Gi"))
		} else if resource == corev1.ResourceCPU {
			amounts[resource] = quantity.MilliValue()
		} else {
			amounts[resource] = quantity.Value()
		}
	}
	return amounts
}

func add(sum, more solver.Resources) {
	for name, amount := range more {
		sum[name] += amount
	}
}

func raise(peak, other solver.Resources) {
	for name, amount := range other {
		peak[name] = max(peak[name], amount)
	}
}

package plan

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/yaml/tree"
)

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

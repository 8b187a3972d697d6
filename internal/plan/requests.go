package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/kube"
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
	containers := d.Child(spec, "containers", tree.List).List()
	for _, container := range containers {
		p.ports(container)
	}
	for _, c := range t.Layout.Containers {
		var given tree.Node
		if i := slices.IndexFunc(containers, func(n tree.Node) bool { return n.Get("name").Text() == c.Name }); i >= 0 {
			given = containers[i]
			containers = slices.Delete(containers, i, i+1)
		}
		add(running, p.operatorRequests(t, c, given))
	}
	for _, container := range containers {
		add(running, p.requests(container))
	}
	raise(running, peak)
	if spec != t.Node { // or its "resources" are those of a container
		for name, amount := range p.requests(spec) { // the pod's own request replaces the sum; its limit only fills a gap
			if spec.Get("resources", "requests", string(name)).Exists() || running[name] == 0 {
				running[name] = amount
			}
		}
	}
	add(running, readResources(d, spec.Get("overhead"), "overhead"))
	p.Requests = running
	return p.Pod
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

// operatorRequests merges the resources that an operator gives a container with those of its entry in the pod spec.
func (p *podReader) operatorRequests(t *manifest.Template, c kube.Container, given tree.Node) solver.Resources {
	limits, requests := solver.Resources{}, solver.Resources{}
	merge := func(n tree.Node) {
		if !p.Expect(n, "resources", tree.Map) {
			return
		}
		maps.Copy(limits, readResources(p.Decoder, n.Get("limits"), "limits"))
		maps.Copy(requests, readResources(p.Decoder, n.Get("requests"), "requests"))
		if p.RequestsAt.Source == nil && len(limits)+len(requests) > 0 {
			p.RequestsAt = n.Span()
		}
	}
	if i := slices.IndexFunc(c.Resources, func(path kube.Path) bool { return t.Get(path).Kind() != tree.Null }); i >= 0 {
		merge(t.Get(c.Resources[i]))
	}
	for name, amount := range amounts(c.IfNoRequest) {
		requests[name] = cmp.Or(requests[name], amount)
	}
	if merge(given.Get("resources")); len(limits)+len(requests) == 0 {
		requests = amounts(c.IfNoResources)
	}
	merge(t.Get(c.Overlay))
	if maps.Copy(limits, requests); p.RequestsAt.Source == nil && len(limits) > 0 {
		p.RequestsAt = t.At
	}
	return limits
}

func amounts(quantities map[string]string) solver.Resources {
	all := solver.Resources{}
	for name, text := range quantities {
		all[corev1.ResourceName(name)] = amountOf(corev1.ResourceName(name), resource.MustParse(text))
	}
	return all
}

func amountOf(name corev1.ResourceName, quantity resource.Quantity) int64 {
	if name == corev1.ResourceCPU {
		return quantity.MilliValue()
	}
	return quantity.Value()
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
	all := make(solver.Resources, len(list))
	for kind, quantity := range list {
		if size := quantity.AsApproximateFloat64(); size < 0 || size > most {
			at := n.Get(string(kind))
			d.Faults.Add(code.WrongType.Error(at.Span(), "%s is no amount of %s that a node could have", at.Text(), kind).WithHelp("write a quantity such as 2, 500m or 4Gi"))
		} else {
			all[kind] = amountOf(kind, quantity)
		}
	}
	return all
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

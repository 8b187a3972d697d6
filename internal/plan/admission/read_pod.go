package admission

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// ReadPod reads a pod or a pod template. The result holds no node of the tree.
func ReadPod(d *tree.Decoder, t *manifest.Template) Spec {
	spec := t.Get(t.Layout.PodSpec)
	r := podReader{Decoder: d, Spec: Spec{
		hostNetwork: spec.Get("hostNetwork").True(),
		hasDeadline: spec.Get("activeDeadlineSeconds").Kind() != tree.Null,
		makesClaims: makesClaims(t, spec),
	}}
	r.readContainers(t, spec)
	r.partial = t.Kind.Operator != nil || t.IsDeclared || len(r.containers) == 0
	if spec != t.Node && spec.Get("resources").Kind() != tree.Null { // in a site, "resources" are those of a container
		r.podLevel = new(r.readResources(spec))
	}
	r.overhead = readAmounts(d, spec.Get("overhead"), "overhead")
	r.readClasses(t, spec)
	if t.Kind.Bare {
		r.readStatus(t.Object.Node.Get("status"))
	}
	return r.Spec
}

type podReader struct {
	*tree.Decoder
	Spec
}

func makesClaims(t *manifest.Template, spec tree.Node) bool {
	for _, volume := range spec.Get("volumes").Items() {
		if volume.Get("ephemeral").Kind() == tree.Map {
			return true
		}
	}
	return t.Parent.Get("volumeClaimTemplates").Len() > 0
}

func (r *podReader) readClasses(t *manifest.Template, spec tree.Node) {
	if !t.Layout.PodSpec.IsSet() && t.Kind.Operator != nil {
		spec = t.Spec // as in Strimzi's "template.pod"
	}
	class := func(field string) reference {
		n := r.Child(spec, field, tree.String)
		return reference{n.Str(), n.Span()}
	}
	r.priorityClass, r.runtimeClass = class("priorityClassName"), class("runtimeClassName")
	r.preemptionPolicy = readPreemptionPolicy(r.Decoder, spec)
	if n := spec.Get("priority"); n.Kind() != tree.Null {
		var priority int32
		r.hasPriority = tree.Decode(r.Decoder, n, "priority", &priority)
		r.priority = priority
	}
}

func (r *podReader) readContainers(t *manifest.Template, spec tree.Node) {
	inits, containers := r.Child(spec, "initContainers", tree.List), r.Child(spec, "containers", tree.List).List()
	r.containers = make([]container, 0, inits.Len()+len(containers))
	for _, n := range inits.Items() {
		role := initial
		if n.Get("restartPolicy").Text() == "Always" {
			role = sidecar
			r.readPorts(n)
		}
		r.add(n.Get("name").Str(), role, r.readResources(n))
	}
	for _, n := range containers {
		r.readPorts(n)
	}
	for _, c := range t.Layout.Containers {
		var given tree.Node
		if i := slices.IndexFunc(containers, func(n tree.Node) bool { return n.Get("name").Text() == c.Name }); i >= 0 {
			given = containers[i]
			containers = slices.Delete(containers, i, i+1)
		}
		r.add(c.Name, regular, r.operatorResources(t, c, given))
	}
	for _, n := range containers {
		r.add(n.Get("name").Str(), regular, r.readResources(n))
	}
}

func (r *podReader) add(name string, role role, resources requirements) {
	r.containers = append(r.containers, container{name: name, role: role, requirements: resources})
}

// readResources reads those of a container or a pod.
func (r *podReader) readResources(holder tree.Node) requirements {
	resources := r.readRequirements(r.Child(holder, "resources", tree.Map))
	if !resources.isEmpty() && r.requestsAt.Source == nil {
		r.requestsAt = holder.Key("resources").Span()
	}
	return resources
}

func (r *podReader) readRequirements(n tree.Node) requirements {
	return requirements{limits: readAmounts(r.Decoder, n.Get("limits"), "limits"), requests: readAmounts(r.Decoder, n.Get("requests"), "requests")}
}

// operatorResources merges the resources that an operator gives a container with those of its entry in the pod spec.
func (r *podReader) operatorResources(t *manifest.Template, c kube.Container, given tree.Node) (all requirements) {
	merge := func(n tree.Node) {
		if !r.Expect(n, "resources", tree.Map) {
			return
		}
		more := r.readRequirements(n)
		all.limits.set(more.limits...)
		all.requests.set(more.requests...)
		if r.requestsAt.Source == nil && !all.isEmpty() {
			r.requestsAt = n.Span()
		}
	}
	if i := slices.IndexFunc(c.Resources, func(path kube.Path) bool { return t.Get(path).Kind() != tree.Null }); i >= 0 {
		merge(t.Get(c.Resources[i]))
	}
	for _, a := range parseAmounts(c.IfNoRequest) {
		if i, found := all.requests.find(a.name); !found || all.requests[i].milli == 0 {
			all.requests.set(a)
		}
	}
	if merge(given.Get("resources")); all.isEmpty() {
		all.requests = parseAmounts(c.IfNoResources)
	}
	if merge(t.Get(c.Overlay)); r.requestsAt.Source == nil && !all.isEmpty() {
		r.requestsAt = t.At
	}
	return all
}

func (r *podReader) readPorts(container tree.Node) {
	for _, n := range r.Child(container, "ports", tree.List).Items() {
		if !n.Get("hostPort").Exists() && !r.hostNetwork {
			continue
		}
		var port corev1.ContainerPort
		if !tree.Decode(r.Decoder, n, "a port", &port) {
			continue
		}
		if r.hostNetwork {
			port.HostPort = cmp.Or(port.HostPort, port.ContainerPort)
		}
		if port.HostIP == "0.0.0.0" {
			port.HostIP = ""
		}
		if port.HostPort > 0 {
			r.ports = append(r.ports, cluster.HostPort{
				IP: port.HostIP, Protocol: string(cmp.Or(port.Protocol, corev1.ProtocolTCP)), Port: port.HostPort, At: n.Key("hostPort").Span(),
			})
		}
	}
}

// AppendStatus appends the text of all that ReadPod looks at in a pod's status.
func AppendStatus(key []byte, status tree.Node) []byte {
	for _, list := range statusLists {
		for _, n := range status.Get(list).Items() {
			for name, value := range n.Entries() {
				if text := name.Text(); text == "name" || text == "resources" || text == "allocatedResources" {
					key = append(append(key, name.Extent().To(value.Extent()).Text()...), 0)
				}
			}
			key = append(key, 0)
		}
	}
	return append(key, resizeReason(status)...)
}

var statusLists = []string{"initContainerStatuses", "containerStatuses"}

// readStatus keeps only what differs from the spec, so that a pod which runs has the ID of one that waits.
func (r *podReader) readStatus(status tree.Node) {
	differs := false
	for _, list := range statusLists {
		for _, n := range status.Get(list).Items() {
			name, resources := n.Get("name").Str(), r.Child(n, "resources", tree.Map)
			i := slices.IndexFunc(r.containers, func(c container) bool { return c.name == name && c.role != initial })
			if i < 0 || !resources.Exists() {
				continue
			}
			c, has := &r.containers[i], resized{r.readRequirements(resources), readAmounts(r.Decoder, n.Get("allocatedResources"), "allocatedResources")}
			if !slices.Equal(has.requests, c.requests) || !slices.Equal(has.limits, c.limits) || len(has.allocated) > 0 && !slices.Equal(has.allocated, c.requests) {
				c.resized, differs = new(has), true
			}
		}
	}
	r.infeasible = differs && resizeReason(status) == corev1.PodReasonInfeasible
}

// resizeReason returns why a resize is pending, if one is.
func resizeReason(status tree.Node) string {
	for _, condition := range status.Get("conditions").Items() {
		if condition.Get("type").Text() == string(corev1.PodResizePending) {
			return condition.Get("reason").Text()
		}
	}
	return ""
}

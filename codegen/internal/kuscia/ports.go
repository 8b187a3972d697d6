package kuscia

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// port is one of a template's ports.
type port struct {
	kuscia.Port
	owner     *converter
	container tree.Node
	given     string      // its name in the workload
	exposedBy []tree.Node // the ports of Services that lead to it
}

// is reports whether a probe or a Service means the port.
func (p *port) is(target intstr.IntOrString) bool {
	return target == intstr.FromInt32(p.Port.Port) || p.given != "" && target == intstr.FromString(p.given)
}

type service struct {
	*manifest.Object
	namespace string
	routes    []route // to the converted workloads
}

// route leads from a number of a Service to a port.
type route struct {
	number int32
	to     *port
}

func (c *converter) portsOf(container tree.Node) []*port {
	return xslices.Filter(c.ports, func(p *port) bool { return p.container == container })
}

// readPorts gives each port a name of its own, a protocol that Kuscia knows and a scope.
func (c *converter) readPorts(containers []tree.Node) {
	for _, container := range containers {
		for _, n := range container.Get("ports").Items() {
			c.readPort(container, n)
		}
	}
	if !isNative(c.Template) && len(containers) > 0 {
		for _, s := range c.services {
			if s.selects(c.Template) {
				c.expose(s, cmp.Or(c.image, containers[0]))
			}
		}
	}
	c.namePorts()
	if isNative(c.Template) {
		return
	}
	for _, p := range c.ports {
		isKnown := p.findProtocol()
		p.Scope = kuscia.Domain // like a pod's own address, it reaches no other party
		if c.whole && len(p.exposedBy) > 0 {
			p.Scope = kuscia.Cluster
		}
		if p.Scope == kuscia.Cluster && !isKnown {
			c.report(code.KusciaChanged.Warning(p.exposedBy[0].Span(), "Kuscia carries only HTTP and gRPC between parties, and nothing says that the port %s speaks either; it is taken for HTTP", p.Name).
				WithHelp("if it does, add appProtocol: http or appProtocol: grpc here"))
		}
		addOnce(&c.filled, fmt.Sprintf("the port %s as %s with scope %s", p.Name, p.Protocol, p.Scope))
	}
}

func (c *converter) readPort(container, n tree.Node) {
	p := &port{owner: c, container: container}
	tree.Decode(new(tree.Decoder), n, "a port", &p.Port) // its faults come with the container's
	tree.Decode(&c.Decoder, n.Get("containerPort"), "containerPort", &p.Port.Port)
	switch p.given = p.Name; p.Protocol {
	case kuscia.HTTP, kuscia.GRPC:
	case "", kuscia.Protocol(corev1.ProtocolTCP):
		p.Protocol = kuscia.HTTP
	default:
		c.warnOfProtocol(n, p.Port.Port)
		return
	}
	for key, value := range n.Entries() {
		if name := key.Text(); name != "containerPort" && !slices.Contains(tree.FieldNames[kuscia.Port](), name) {
			c.drop("ports."+name, key, value)
		}
	}
	c.ports = append(c.ports, p)
}

func (c *converter) warnOfProtocol(port tree.Node, number int32) {
	protocol := port.Get("protocol")
	c.report(code.KusciaChanged.Warning(protocol.Span(), "the %s port %d is left out, since Kuscia's ports are all TCP", protocol.Str(), number).
		WithHelp("see that the application runs without it"))
}

func (s *service) selects(t *manifest.Template) bool {
	selector := s.Node.Get("spec", "selector")
	if selector.Len() == 0 || s.Node.Get("spec", "type").Str() == string(corev1.ServiceTypeExternalName) || !mayShare(s.namespace, t.Namespace) {
		return false
	}
	labels := t.ReplicaLabels(0, "")
	for key, want := range selector.Entries() {
		if value, ok := labels.Get(key.Text()); !ok || value != want.Str() {
			return false
		}
	}
	return true
}

// expose finds the ports that a Service leads to. A number needs no declaration in Kubernetes, so the main container gains that.
func (c *converter) expose(s *service, main tree.Node) {
	if kind := s.Node.Get("spec", "type"); kind.Str() == string(corev1.ServiceTypeNodePort) || kind.Str() == string(corev1.ServiceTypeLoadBalancer) {
		c.report(code.KusciaChanged.Warning(kind.Span(), "Kuscia makes Services of its own, and none is a %s", kind.Str()).
			WithHelp("callers from outside must come through a party's gateway"))
	}
	for _, n := range c.Child(s.Node.Get("spec"), "ports", tree.List).Items() {
		var given corev1.ServicePort
		if !tree.Decode(&c.Decoder, n, "a port", &given) {
			continue
		}
		target := given.TargetPort
		if target.IntVal == 0 && target.StrVal == "" {
			target = intstr.FromInt32(given.Port)
		}
		i := slices.IndexFunc(c.ports, func(p *port) bool { return p.is(target) })
		switch {
		case cmp.Or(given.Protocol, corev1.ProtocolTCP) != corev1.ProtocolTCP:
			c.warnOfProtocol(n, given.Port)
			continue
		case i < 0 && target.Type == intstr.String:
			c.report(code.KusciaChanged.Warning(n.Get("targetPort").Span(), "%s has no port named %s, so its template gets none for this", c.Workload, spell.Quote(target.StrVal)).
				WithHelp("give a container's port that name, or write its number here"))
			continue
		case i < 0:
			i = len(c.ports)
			c.ports = append(c.ports, &port{Port: kuscia.Port{Name: given.Name, Port: target.IntVal, Protocol: kuscia.HTTP}, owner: c, container: main})
		}
		c.ports[i].exposedBy = append(c.ports[i].exposedBy, n)
		s.routes = append(s.routes, route{given.Port, c.ports[i]})
	}
}

var (
	grpcHint = regexp.MustCompile(`(?i)grpc|h2c`)
	httpHint = regexp.MustCompile(`(?i)http|^web|metrics|/ws`)
)

// findProtocol goes by what the Services say, then by the names, and then by the probes. It reports false if none tells.
func (p *port) findProtocol() bool {
	hints := xslices.Map(p.exposedBy, func(n tree.Node) string { return n.Get("appProtocol").Str() })
	if hints = xslices.Filter(hints, func(hint string) bool { return hint != "" }); len(hints) == 0 {
		hints = append([]string{p.given}, xslices.Map(p.exposedBy, func(n tree.Node) string { return n.Get("name").Str() })...)
		for _, key := range kuscia.ProbeKeys {
			for action, settings := range p.container.Get(key).Entries() {
				if target := settings.Get("port").Str(); target != "" && p.is(intstr.Parse(target)) {
					hints = append(hints, action.Text())
				}
			}
		}
	}
	for _, hint := range hints {
		if grpcHint.MatchString(hint) {
			p.Protocol = kuscia.GRPC
			return true
		} else if httpHint.MatchString(hint) {
			return true
		}
	}
	return false
}

var notInPortName = regexp.MustCompile(`[^a-z0-9]+`)

// namePorts gives each port a name that Kubernetes accepts, and that no other container of the pod has.
// A port whose own name will do keeps it.
func (c *converter) namePorts() {
	const longest = 15
	taken := map[string]bool{}
	var others []*port
	for _, p := range c.ports {
		if p.given != "" && !taken[p.given] && (isNative(c.Template) || len(validation.IsValidPortName(p.given)) == 0) {
			taken[p.given] = true
		} else {
			others = append(others, p)
		}
	}
	for _, p := range others {
		base := strings.Trim(notInPortName.ReplaceAllString(strings.ToLower(p.Name), "-"), "-")
		fit := func(suffix string) string {
			return strings.TrimRight(base[:min(len(base), longest-len(suffix))], "-") + suffix
		}
		if len(validation.IsValidPortName(fit(""))) > 0 {
			base = fmt.Sprint("port-", p.Port.Port)
		}
		p.Name = fit("")
		for n := 2; taken[p.Name]; n++ {
			p.Name = fit(fmt.Sprint("-", n))
		}
		taken[p.Name] = true
	}
}

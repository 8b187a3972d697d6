package kuscia

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func (c *converter) container(n tree.Node) (out kuscia.Container) {
	tree.Decode(&c.Decoder, n, "a container", &out)
	if out.Name == "" {
		c.report(code.Refused.Error(n.Span(), "this container has no name, which Kuscia requires").WithHelp("add one"))
	}
	// Kuscia's CRD is older than these fields.
	if out.SecurityContext != nil {
		out.SecurityContext.AppArmorProfile = nil
	}
	if out.Resources != nil {
		out.Resources.Claims = nil
	}
	c.dropMissing(n, tree.ValueOf(out), "")

	out.Ports = nil
	for _, p := range c.portsOf(n) {
		out.Ports = append(out.Ports, p.Port)
	}
	for i, probe := range []*corev1.Probe{out.LivenessProbe, out.ReadinessProbe, out.StartupProbe} {
		c.probe(n, kuscia.ProbeKeys[i], probe)
	}
	c.environment(n, &out)
	if !isNative(c.Template) {
		c.inheritSecurityContext(&out)
		out.ConfigVolumeMounts = append(out.ConfigVolumeMounts, c.mounts(n)...)
		c.readCommand(n)
		c.checkRuntime(n, out)
	}
	if out.WorkingDir == "" {
		out.WorkingDir = "/"
		c.report(code.KusciaChanged.Warning(n.Key("name").Span(), "Kuscia requires a workingDir, so the container %s starts in / and not in its image's WORKDIR", spell.Quote(out.Name)).
			WithHelp("set workingDir"))
	}
	return out
}

func (c *converter) inheritSecurityContext(out *kuscia.Container) {
	switch {
	case c.security == (corev1.SecurityContext{}):
	case out.SecurityContext == nil:
		out.SecurityContext = &c.security
	default:
		*out.SecurityContext = inherit(*out.SecurityContext, c.security)
	}
}

// probe has a probe ask for its port by name, since Kuscia gives the port another number.
func (c *converter) probe(container tree.Node, key string, probe *corev1.Probe) {
	if probe == nil {
		return
	}
	byName := func(action string, target *intstr.IntOrString) {
		own := c.portsOf(container)
		if i := slices.IndexFunc(own, func(p *port) bool { return p.is(*target) }); i >= 0 {
			*target = intstr.FromString(own[i].Name)
		} else {
			c.warnOfProbe(container.Get(key, action, "port"), "a probe can name only a port of its own container, so move the probe or the port")
		}
	}
	if probe.HTTPGet != nil {
		byName("httpGet", &probe.HTTPGet.Port)
	}
	if probe.TCPSocket != nil {
		byName("tcpSocket", &probe.TCPSocket.Port)
	}
	c.warnOfProbe(container.Get(key, "grpc", "port"), "a grpc probe takes only a number, so use tcpSocket, which is given the port's name")
}

// warnOfProbe reports a probe that is left with the number of a declared port.
func (c *converter) warnOfProbe(n tree.Node, help string) {
	number, isNumber := n.Int()
	if i := slices.IndexFunc(c.ports, func(p *port) bool { return int64(p.Port.Port) == number }); isNumber && i >= 0 {
		c.report(code.KusciaAddress.Warning(n.Span(), "this probe goes on asking port %d, but Kuscia gives the port %s another number", number, c.ports[i].Name).WithHelp("%s", help))
	}
}

package kuscia

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func (c *converter) container(n tree.Node) (out kuscia.Container) {
	tree.Decode(&c.Decoder, n, "a container", &out)
	if out.Name == "" {
		c.Faults.Add(code.Refused.Error(n.Span(), "this container has no name, which Kuscia requires").WithHelp("add one"))
	}
	// Kuscia's CRD is older than these fields.
	if out.SecurityContext != nil {
		out.SecurityContext.AppArmorProfile = nil
	}
	out.Env = slices.DeleteFunc(out.Env, func(e corev1.EnvVar) bool { return e.ValueFrom != nil && e.ValueFrom.FileKeyRef != nil })
	if out.Resources != nil {
		out.Resources.Claims = nil
	}
	c.noteDropped(n, tree.ValueOf(out), "")

	c.ports(n.Get("ports"), &out)
	for _, probe := range []*corev1.Probe{out.LivenessProbe, out.ReadinessProbe, out.StartupProbe} {
		if probe != nil && probe.HTTPGet != nil {
			namePort(&probe.HTTPGet.Port, out.Ports)
		}
		if probe != nil && probe.TCPSocket != nil {
			namePort(&probe.TCPSocket.Port, out.Ports)
		}
	}
	if out.WorkingDir == "" {
		out.WorkingDir = "/"
		addOnce(&c.filled, "workingDir / (in place of the image's own)")
	}
	return out
}

// noteDropped names each field of the source that says something and has not come through.
func (c *converter) noteDropped(source tree.Node, kept tree.Value, path string) {
	for key, value := range source.Entries() {
		name := strings.TrimPrefix(path+"."+key.Text(), ".")
		switch blank := value.Len() == 0 && slices.Contains([]string{"", "0", "false"}, value.Str()); {
		case blank || name == "ports.containerPort":
		case kept.IndexOf(key.Text()) < 0:
			addOnce(&c.dropped, name)
		default:
			c.noteDropped(value, kept.Get(key.Text()), name)
		}
	}
	if source.Kind() == tree.List && source.Len() != len(kept.Items) {
		addOnce(&c.dropped, "some of "+path)
		return
	}
	for i, item := range source.Items() {
		c.noteDropped(item, kept.Items[i], path)
	}
}

// ports gives each port a name of its own and a protocol that Kuscia knows.
func (c *converter) ports(source tree.Node, out *kuscia.Container) {
	given := out.Ports
	out.Ports = nil
	for i, port := range given {
		if number, ok := source.Index(i).Get("containerPort").Int(); ok {
			port.Port = int32(number)
		}
		switch port.Protocol {
		case kuscia.HTTP, kuscia.GRPC:
		case "", "TCP":
			port.Protocol = kuscia.HTTP
			if strings.Contains(port.Name, "grpc") && !c.native {
				port.Protocol = kuscia.GRPC
			}
		default:
			addOnce(&c.dropped, fmt.Sprintf("the %s port %d", port.Protocol, port.Port))
			continue
		}
		base := cmp.Or(port.Name, fmt.Sprint("port-", port.Port))
		port.Name = base
		for n := 2; slices.Contains(c.portNames, port.Name); n++ {
			port.Name = fmt.Sprint(base, "-", n)
		}
		c.portNames = append(c.portNames, port.Name)
		if !c.native {
			port.Scope = kuscia.Domain // like a Service, it reaches no other party until that is asked for
			addOnce(&c.filled, fmt.Sprintf("the port %s as %s with scope Domain", port.Name, port.Protocol))
		}
		out.Ports = append(out.Ports, port)
	}
}

// namePort has a probe use a port's name, since Kuscia gives the port another number.
func namePort(port *intstr.IntOrString, ports []kuscia.Port) {
	if i := slices.IndexFunc(ports, func(p kuscia.Port) bool { return p.Port == port.IntVal }); i >= 0 && port.Type == intstr.Int {
		*port = intstr.FromString(ports[i].Name)
	}
}

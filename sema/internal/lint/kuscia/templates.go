package lint

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// templates lints the list that l.Templates was decoded from.
func (l *linter) templates(list tree.Node) {
	for i, n := range list.Items() {
		if n.Kind() != tree.Map {
			continue
		}
		t := l.Templates[i]
		l.podSchema(n.Get("spec"))
		l.affinity(n.Get("spec", "affinity"))
		l.replicas(n)
		l.straySpaces(n.Get("role"), kuscia.Roles(t.Role)...)
		l.selectable(list, i)
		ports := l.ports(n.Get("spec", "containers"))
		for _, c := range n.Get("spec", "containers").Items() {
			l.probes(c, portNames(t))
			for _, mount := range c.Get("configVolumeMounts").Items() {
				if key := mount.Get("subPath"); key.Kind() == tree.String {
					l.Mounts = append(l.Mounts, mention(key))
				}
			}
		}
		l.policy(n, ports, portNames(t))
	}
}

func (l *linter) replicas(template tree.Node) {
	n := template.Get("replicas")
	if count, _ := n.Int(); count < 0 {
		l.Faults.Add(code.KusciaBroken.Error(n.Span(), "replicas is negative").WithHelp("write the number of pods that each party runs"))
	} else if n.Kind() == tree.Null {
		l.Faults.Add(code.KusciaBroken.Warning(template.Key("replicas").Span(), "this template has no replicas, which Kuscia's job controller reads without a default").
			WithHelp("add replicas: 1"))
	}
}

func (l *linter) straySpaces(at tree.Node, roles ...string) {
	for _, role := range roles {
		if role != strings.TrimSpace(role) {
			l.Faults.Add(code.KusciaRole.Warning(at.Span(), "Kuscia keeps the spaces in the role %s, so it is not %s", spell.Quote(role), spell.Quote(strings.TrimSpace(role))).
				WithHelp("remove the spaces"))
		}
	}
}

// selectable reports a template that loses every role to others.
func (l *linter) selectable(list tree.Node, i int) {
	const unlisted = "," // no list of roles can hold it
	roles := kuscia.Roles(l.Templates[i].Role)
	for _, role := range append(roles, "", unlisted) {
		if got, ok := kuscia.Select(l.Templates, role); ok && got == i {
			return
		}
	}
	winner, _ := kuscia.Select(l.Templates, roles[0])
	l.Faults.Add(code.KusciaRole.Warning(list.Index(i).Key("role").Span(), "no role selects the template %s", spell.Quote(l.Templates[i].Name)).
		WithRelated(list.Index(winner).Key("role").Span(), "this one is taken first").
		WithHelp("give it a role of its own, or remove it: Kuscia chooses by role, never by name"))
}

func portNames(templates ...kuscia.DeployTemplate) (names []string) {
	for _, t := range templates {
		for _, c := range t.Spec.Containers {
			for _, port := range c.Ports {
				if port.Name != "" && !slices.Contains(names, port.Name) {
					names = append(names, port.Name)
				}
			}
		}
	}
	return names
}

// ports returns the named ports of a template, and reports a name that is used again.
func (l *linter) ports(containers tree.Node) (ports []tree.Node) {
	first := map[string]tree.Node{}
	for _, c := range containers.Items() {
		for _, port := range c.Get("ports").Items() {
			name := port.Get("name")
			if earlier, again := first[name.Str()]; again {
				l.Faults.Add(code.KusciaBroken.Error(name.Span(), "this template has two ports named %s", spell.Quote(name.Str())).
					WithRelated(earlier.Span(), "the first one").WithHelp("rename one: the containers of a template share their port names"))
			} else if name.Kind() == tree.String {
				first[name.Str()], ports = name, append(ports, port)
			}
		}
	}
	return ports
}

func (l *linter) probes(container tree.Node, ports []string) {
	if port := container.Get("metricProbe", "port"); port.Kind() == tree.String && port.Text() != "" && !slices.Contains(ports, port.Text()) {
		l.Faults.Add(suggest(code.KusciaBroken.Error(port.Span(), "metricProbe names the port %s, which this template lacks", spell.Quote(port.Text())),
			port.Text(), ports, "ports", "declare it under ports"))
	}
	for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		for action, settings := range container.Get(probe).Entries() {
			port := settings.Get("port")
			if number, ok := port.Int(); ok {
				fix := "write the port's name"
				if action.Text() == "grpc" {
					fix = "a grpc probe takes only a number, so use tcpSocket with the port's name"
				}
				l.Faults.Add(code.KusciaPort.Warning(port.Span(), "%s asks port %d, but Kuscia gives each declared port a number of its own choosing", probe, number).WithHelp("%s", fix))
			} else if port.Kind() == tree.String && action.Text() != "grpc" && !slices.Contains(ports, port.Text()) {
				l.Faults.Add(suggest(code.KusciaPort.Warning(port.Span(), "%s names the port %s, which this template lacks", probe, spell.Quote(port.Text())),
					port.Text(), ports, "ports", "declare it under ports"))
			}
		}
	}
}

func (l *linter) policy(template tree.Node, ports []tree.Node, names []string) {
	ingresses := template.Get("networkPolicy", "ingresses")
	if ingresses.Kind() != tree.List {
		return
	}
	guarded := map[string]bool{}
	for _, ingress := range ingresses.Items() {
		roles := ingress.Get("from", "roles")
		for _, role := range roles.Items() {
			l.straySpaces(role, role.Str())
		}
		for _, item := range ingress.Get("ports").Items() {
			port := item.Get("port")
			guarded[port.Str()] = guarded[port.Str()] || roles.Len() > 0
			if port.Kind() == tree.String && !slices.Contains(names, port.Text()) {
				l.Faults.Add(suggest(code.KusciaPolicy.Warning(port.Span(), "the policy names the port %s, which this template lacks", spell.Quote(port.Text())),
					port.Text(), names, "ports", "write the name of a declared port"))
			}
		}
	}
	for _, port := range ports {
		if name := port.Get("name"); port.Get("scope").Str() == string(kuscia.Cluster) && !guarded[name.Str()] {
			l.Faults.Add(code.KusciaPolicy.Warning(name.Span(), "the policy gives the Cluster port %s no roles, which leaves it open to every domain", spell.Quote(name.Str())).
				WithRelated(template.Key("networkPolicy").Span(), "the policy").WithHelp("list it in an ingress with the roles that may reach it, or give it scope Domain"))
		}
	}
}

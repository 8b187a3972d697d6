package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const (
	firstPort, lastPort = 20000, 32766
	longestService      = 63
	shortPrefix         = 41 // with the port's name, in a service name that was too long
)

// choose returns the index of a party's template.
func (r *renderer) choose(p Party) (int, bool) {
	i, ok := kuscia.Select(r.templates, p.Role)
	if !ok {
		var roles []string
		for _, t := range r.templates {
			for _, role := range kuscia.Roles(t.Role) {
				roles = append(roles, spell.Quote(role))
			}
		}
		r.found.Add(code.CannotRender.Error(r.deploys.Span(), "no deploy template fits the role %s of %s", spell.Quote(p.Role), p.Domain).
			WithHelp("choose %s, or add a template with no role", spell.List(roles, "or")))
	}
	return i, ok
}

// declaredPorts returns a template's ports, with the CRD's defaults.
func (r *renderer) declaredPorts(template int) (ports []kuscia.Port) {
	seen := map[string]tree.Node{}
	for c, container := range r.templates[template].Spec.Containers {
		for i, p := range container.Ports {
			n := r.deploys.Index(template).Get("spec", "containers").Index(c).Get("ports").Index(i)
			if first, ok := seen[p.Name]; ok {
				r.found.Add(code.CannotRender.Error(n.Key("name").Span(), "the template has two ports named %s", spell.Quote(p.Name)).
					WithRelated(first.Key("name").Span(), "the first is here").WithHelp("rename one of them"))
			}
			seen[p.Name] = n
			r.oneOf(n, "scope", kuscia.Scopes()...)
			r.oneOf(n, "protocol", kuscia.Protocols()...)
			p.Scope, p.Protocol = cmp.Or(p.Scope, kuscia.Local), cmp.Or(p.Protocol, kuscia.HTTP)
			ports = append(ports, p)
		}
	}
	return ports
}

func (r *renderer) oneOf(n tree.Node, key string, allowed ...string) {
	if value := n.Get(key); value.Kind() != tree.Null && !slices.Contains(allowed, value.Str()) {
		r.found.Add(code.CannotRender.Error(value.Span(), "%s cannot be %s", key, spell.Quote(value.Str())).WithHelp("write %s", spell.List(allowed, "or")))
	}
}

// allocate gives each pod of each party its ports, and returns the cluster and the ports of the own first pod.
// Ports that the user gave stand in for those.
func (r *renderer) allocate(given *kuscia.AllocatedPorts) (cluster kuscia.ClusterDefine, own kuscia.AllocatedPorts) {
	cluster.SelfPartyIdx = int32(r.Self)
	used := map[string]int32{} // by domain
	for i, party := range r.Parties {
		template, ok := r.choose(party)
		if !ok {
			continue
		}
		ports := r.declaredPorts(template)
		entry := kuscia.ClusterParty{Name: party.Domain, Role: party.Role}
		for _, p := range ports {
			if p.Scope != kuscia.Local {
				entry.Services = append(entry.Services, kuscia.Service{PortName: p.Name})
			}
		}
		for pod := range r.pods(template, len(ports), used[party.Domain]) {
			for j := range ports {
				ports[j].Port = firstPort + used[party.Domain]
				used[party.Domain]++
			}
			if i == r.Self && pod == 0 {
				own = adopt(ports, given)
			}
			r.addEndpoints(&entry, pod, ports)
		}
		cluster.Parties = append(cluster.Parties, entry)
	}
	return cluster, own
}

// pods returns how many sets of ports a template needs: the pods of a deployment share one.
func (r *renderer) pods(template, ports int, used int32) int {
	pods, n := 1, r.deploys.Index(template)
	if replicas := r.templates[template].Replicas; replicas != nil && !r.Deployment {
		pods = int(*replicas)
	}
	switch {
	case pods < 1:
		r.found.Add(code.CannotRender.Error(n.Get("replicas").Span(), "a task with %d replicas has no pod to render for", pods).WithHelp("set replicas to 1 or more"))
	case ports == 0:
	case pods > (lastPort-firstPort+1-int(used))/ports:
		r.found.Add(code.CannotRender.Error(n.Key("replicas").Span(), "the pods need more ports than a domain has, which are %d to %d", firstPort, lastPort).
			WithHelp("use fewer replicas or ports"))
	default:
		return pods
	}
	return 0
}

// adopt puts the given numbers, if any, into ports, and returns what the pod is told.
func adopt(ports []kuscia.Port, given *kuscia.AllocatedPorts) kuscia.AllocatedPorts {
	if given == nil {
		return kuscia.AllocatedPorts{Ports: slices.Clone(ports)}
	}
	for _, g := range given.Ports {
		if i := slices.IndexFunc(ports, func(p kuscia.Port) bool { return p.Name == g.Name }); i >= 0 {
			ports[i].Port = g.Port
		}
	}
	return *given
}

func (r *renderer) addEndpoints(party *kuscia.ClusterParty, pod int, ports []kuscia.Port) {
	prefix := r.ID
	if party.Role != "" {
		prefix += "-" + party.Role
	}
	if !r.Deployment {
		prefix += "-" + strconv.Itoa(pod)
	}
	services := party.Services
	for _, p := range ports {
		if p.Scope == kuscia.Local {
			continue
		}
		if r.Deployment {
			p.Name = strings.ReplaceAll(strings.ReplaceAll(p.Name, "_", "-"), ".", "-")
		}
		endpoint := serviceName(prefix, p.Name) + "." + party.Name + ".svc"
		if p.Scope == kuscia.Domain {
			endpoint += ":" + strconv.Itoa(int(p.Port))
		}
		services[0].Endpoints = append(services[0].Endpoints, endpoint)
		services = services[1:]
	}
}

func serviceName(prefix, port string) string {
	prefix, port = strings.Trim(prefix, "-"), strings.Trim(port, "-")
	name := prefix + "-" + port
	if name[0] >= '0' && name[0] <= '9' {
		name = "svc-" + name
	}
	if len(name) <= longestService {
		return name
	}
	sum := sha256.Sum256([]byte(prefix))
	return fmt.Sprintf("svc-%s-%x-%s", prefix[:min(max(shortPrefix-len(port), 0), len(prefix))], sum[:8], port)
}

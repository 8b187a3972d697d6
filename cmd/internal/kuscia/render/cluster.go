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
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const (
	firstPort, lastPort = 20000, 32766
	longestService      = 63
	shortPrefix         = 41 // bytes of the prefix and the port's name together, in a shortened service name
)

func (r *renderer) selectTemplate(p Party) (int, bool) {
	i, ok := kuscia.Select(r.templates, p.Role)
	if !ok {
		var roles []string
		for _, t := range r.templates {
			roles = append(roles, xslices.Map(kuscia.Roles(t.Role), spell.Quote)...)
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
			r.checkEnum(n, "scope", kuscia.Scopes()...)
			r.checkEnum(n, "protocol", kuscia.Protocols()...)
			p.Scope, p.Protocol = cmp.Or(p.Scope, kuscia.Local), cmp.Or(p.Protocol, kuscia.HTTP)
			ports = append(ports, p)
		}
	}
	return ports
}

func (r *renderer) checkEnum(n tree.Node, key string, allowed ...string) {
	if value := n.Get(key); value.Kind() != tree.Null && !slices.Contains(allowed, value.Str()) {
		r.found.Add(code.CannotRender.Error(value.Span(), "%s cannot be %s", key, spell.Quote(value.Str())).WithHelp("write %s", spell.List(allowed, "or")))
	}
}

// allocate gives each pod of each party its ports, and returns the cluster and the ports of the first pod of Self.
// The user may give that pod's port numbers.
func (r *renderer) allocate(given []kuscia.Port) (cluster kuscia.ClusterDefine, own kuscia.AllocatedPorts) {
	cluster.SelfPartyIdx = int32(r.Self)
	used := map[string]int{} // by domain
	givenNumbers := map[string]int32{}
	for _, p := range given {
		givenNumbers[p.Name] = p.Port
	}
	for i, party := range r.Parties {
		template, ok := r.selectTemplate(party)
		if !ok {
			continue
		}
		ports := r.declaredPorts(template)
		pods := r.portSets(template, len(ports), used[party.Domain])
		entry := kuscia.ClusterParty{Name: party.Domain, Role: party.Role}
		for j, p := range ports {
			service := kuscia.Service{PortName: p.Name}
			for pod := range pods {
				p.Port = int32(firstPort + used[party.Domain] + pod*len(ports) + j)
				if i == r.Self && pod == 0 {
					if number, ok := givenNumbers[p.Name]; ok {
						p.Port = number
					}
					own.Ports = append(own.Ports, p)
				}
				service.Endpoints = append(service.Endpoints, r.endpoint(party, pod, p))
			}
			if p.Scope != kuscia.Local {
				entry.Services = append(entry.Services, service)
			}
		}
		used[party.Domain] += pods * len(ports)
		cluster.Parties = append(cluster.Parties, entry)
	}
	return cluster, own
}

// portSets returns how many sets of ports a template needs: the pods of a deployment share one.
func (r *renderer) portSets(template, ports, used int) int {
	n := r.deploys.Index(template)
	pods := 1
	if replicas := r.templates[template].Replicas; replicas != nil && !r.Deployment {
		pods = int(*replicas)
	}
	switch {
	case pods < 1:
		r.found.Add(code.CannotRender.Error(n.Get("replicas").Span(), "a task with %d replicas has no pod to render for", pods).WithHelp("set replicas to 1 or more"))
	case ports > 0 && pods > (lastPort-firstPort+1-used)/ports:
		r.found.Add(code.CannotRender.Error(n.Key("replicas").Span(), "the pods need more ports than a domain has, which are %d to %d", firstPort, lastPort).
			WithHelp("use fewer replicas or ports"))
	default:
		return pods
	}
	return 0
}

func (r *renderer) endpoint(party Party, pod int, p kuscia.Port) string {
	prefix := r.ID
	if party.Role != "" {
		prefix += "-" + party.Role
	}
	if r.Deployment {
		p.Name = strings.ReplaceAll(strings.ReplaceAll(p.Name, "_", "-"), ".", "-")
	} else {
		prefix += "-" + strconv.Itoa(pod)
	}
	host := serviceName(prefix, p.Name) + "." + party.Domain + ".svc"
	if p.Scope == kuscia.Domain {
		return host + ":" + strconv.Itoa(int(p.Port))
	}
	return host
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

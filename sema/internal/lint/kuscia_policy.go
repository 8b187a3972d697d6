package lint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const kusciaPolicy code.Code = "kuscia-policy"

func newKusciaPolicyCheck() Check {
	p := &policyRoles{played: map[string]bool{}, opened: map[diag.Span]bool{}}
	return Check{Codes: []code.Code{kusciaPolicy}, Kuscia: p.collect, Run: p.checkRun, Project: p.checkAlone}
}

func checkPolicies(o *kusciaObject) {
	for _, t := range o.templates {
		if ingresses := t.Get("networkPolicy", "ingresses"); ingresses.Kind() == tree.List {
			checkPolicy(t, ingresses, o.found)
		}
	}
}

func checkPolicy(t deployTemplate, ingresses tree.Node, found *diag.List) {
	skip := map[string]bool{} // the names that the policy gives roles, or that an earlier port has
	for _, ingress := range ingresses.Items() {
		for _, item := range ingress.Get("ports").Items() {
			port := item.Get("port")
			skip[port.Str()] = skip[port.Str()] || ingress.Get("from", "roles").Len() > 0
			found.Add(t.expectPort(port, kusciaPolicy.Warning, "the policy", "write the name of a declared port")...)
		}
	}
	for _, port := range nodesAt(t.Node, "spec.containers[].ports[]") {
		if name := port.Get("name"); name.Kind() == tree.String && !skip[name.Str()] {
			skip[name.Str()] = true
			if port.Get("scope").Str() == string(kuscia.Cluster) {
				found.Add(kusciaPolicy.Warning(name.Span(), "the policy gives the Cluster port %s no roles, which leaves it open to every domain", spell.Quote(name.Str())).
					WithRelated(t.Key("networkPolicy").Span(), "the policy").WithHelp("list it in an ingress with the roles that may reach it, or give it scope Domain"))
			}
		}
	}
}

// policyRoles holds the roles in policies against those of the parties, or with none of those, against the templates'.
type policyRoles struct {
	owners driver.Collector[application]
	played map[string]bool    // by some party among the inputs
	opened map[diag.Span]bool // the roles that have a finding for a run
}

func (c *policyRoles) collect(o *kusciaObject) {
	checkPolicies(o)
	if len(o.deploy) > 0 && !o.refused {
		c.owners.Add(o.document, o.application)
	}
}

// admitted returns the roles that a template's policy lets reach a port, or any port if that is nil.
func (a *application) admitted(template int, port *kuscia.Port) (roles []mention) {
	policy := a.deploy[template].NetworkPolicy
	if policy == nil {
		return nil
	}
	for i, ingress := range policy.Ingresses {
		if port == nil || slices.Contains(ingress.Ports, kuscia.PolicyPort{Port: port.Name}) {
			for j, role := range ingress.From.Roles {
				roles = append(roles, mention{role, a.deployAt[template].span("networkPolicy", "ingresses", strconv.Itoa(i), "from", "roles", strconv.Itoa(j))})
			}
		}
	}
	return roles
}

// checkRun reports a Cluster port whose roles no party has. Kuscia restricts no port of a party that runs alone.
func (c *policyRoles) checkRun(r *run) {
	roles := xslices.SortedUnique(xslices.Map(r.Parties, func(p kuscia.Party) string { return p.Role }))
	for _, role := range roles {
		c.played[role] = true
	}
	if len(r.parties) == 1 {
		return
	}
	for _, p := range r.known {
		for _, port := range p.app.deploy[p.template].DeclaredPorts() {
			admitted := p.app.admitted(p.template, &port)
			if port.Scope != kuscia.Cluster || len(admitted) == 0 || slices.ContainsFunc(admitted, func(m mention) bool { return slices.Contains(roles, m.name) }) {
				continue
			}
			names := xslices.Unique(xslices.Map(admitted, func(m mention) string { return spell.Quote(m.name) }))
			d := kusciaPolicy.Warning(admitted[0].at, "no party of %s has the role %s, and so Kuscia leaves the port %s open to every domain",
				r, spell.List(names, "or"), spell.Quote(port.Name)).WithRelated(r.spec.span("parties"), "the parties")
			r.found.Add(suggest(d, admitted[0].name, named(roles), "parties' roles", "name a role that a party has"))
			c.opened[admitted[0].at] = true
		}
	}
}

func named(roles []string) []string {
	return xslices.Filter(roles, func(role string) bool { return role != "" })
}

// checkAlone reports a role that no party among the inputs has, and that no template is for. A template with no role is
// for any, and then only a misspelling is reported.
func (c *policyRoles) checkAlone(p *project) {
	for _, a := range c.owners.All(p.Project) {
		roles := named(a.roles())
		for i := range a.deploy {
			for _, m := range a.admitted(i, nil) {
				if m.name == "" || m.name != strings.TrimSpace(m.name) || c.played[m.name] || c.opened[m.at] || slices.Contains(roles, m.name) {
					continue
				}
				_, served := kuscia.Select(a.deploy, m.name)
				if _, near := spell.Nearest(m.name, roles...); (near || !served) && p.once(kusciaPolicy, m.at) {
					d := kusciaPolicy.Warning(m.at, "no template lists the role %s, and a port whose roles no party has is left open to every domain", spell.Quote(m.name))
					p.log.Found.Add(suggest(d, m.name, roles, "roles", "name one that a party can have, or give the file that has such a party too"))
				}
			}
		}
	}
}

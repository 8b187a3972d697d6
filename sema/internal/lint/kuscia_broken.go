package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const kusciaBroken code.Code = "kuscia-broken"

var kusciaBrokenCheck = Check{Codes: []code.Code{kusciaBroken}, Kuscia: checkRunnable, Application: checkMounts}

// checkRunnable reports what the CRD accepts and Kuscia then fails on.
func checkRunnable(o *kusciaObject) {
	if list := o.templateList; list.Kind() == tree.List && list.Len() == 0 {
		o.found.Add(kusciaBroken.Error(list.Span(), "deployTemplates is empty, so no party can run this AppImage").
			WithHelp("add a template with a name, replicas and a spec"))
	}
	for _, t := range o.templates {
		replicas := t.Get("replicas")
		if count, _ := replicas.Int(); count < 0 {
			o.found.Add(kusciaBroken.Error(replicas.Span(), "replicas is negative").WithHelp("write the number of pods that each party runs"))
		} else if replicas.Kind() == tree.Null {
			o.found.Add(kusciaBroken.Warning(t.Key("replicas").Span(), "this template has no replicas, which Kuscia's job controller reads without a default").
				WithHelp("add replicas: 1"))
		}
		checkPortNames(t, o.found)
	}
	for _, spec := range o.podSpecs {
		checkDeploymentAffinity(o, spec.Get("affinity"))
	}
}

func checkPortNames(t deployTemplate, found *diag.List) {
	first := map[string]tree.Node{}
	for _, port := range t.ports {
		name := port.Get("name")
		if earlier, again := first[name.Str()]; again {
			found.Add(kusciaBroken.Error(name.Span(), "this template has two ports named %s", spell.Quote(name.Str())).
				WithRelated(earlier.Span(), "the first one").WithHelp("rename one: the containers of a template share their port names"))
		} else if name.Kind() == tree.String {
			first[name.Str()] = name
		}
	}
	for _, container := range t.Get("spec", "containers").Items() {
		if port := container.Get("metricProbe", "port"); port.Str() != "" {
			found.Add(t.expectPort(port, kusciaBroken.Error, "metricProbe", "declare it under ports")...)
		}
	}
}

// checkDeploymentAffinity reports the values that the CRD lets through and a Deployment may not have.
func checkDeploymentAffinity(o *kusciaObject, n tree.Node) {
	var crd crdValidator
	crd.affinity(n)
	crd.nullItems(n)
	inside, replaced := map[diag.Span]bool{}, map[diag.Span]bool{}
	addSpans(inside, n)
	if len(crd.found) > 0 || slices.ContainsFunc(o.decoder.Faults, func(f tree.Fault) bool { return inside[f.Span] }) {
		return // what the CRD refuses must be mended first
	}
	for _, term := range podTerms(n) {
		addSpans(replaced, term.Get("labelSelector")) // Kuscia writes its own
	}
	for _, r := range refusals(walkAffinity(n)) {
		if !replaced[r.at] {
			o.found.Add(kusciaBroken.Error(r.at, "in the Deployment that Kuscia makes, the API server refuses %s", r.what).WithHelp("%s", r.fix))
		}
	}
}

// addSpans adds the place of n and of everything in it.
func addSpans(spans map[diag.Span]bool, n tree.Node) {
	if n.Exists() {
		spans[n.Span()] = true
	}
	for key, value := range n.Entries() {
		spans[key.Span()] = true
		addSpans(spans, value)
	}
	for _, item := range n.Items() {
		addSpans(spans, item)
	}
}

func checkMounts(a *application) {
	for _, m := range a.mounts {
		if !slices.Contains(a.configKeys, m.name) {
			a.found.Add(suggest(kusciaBroken.Error(m.at, "the subPath %s is no config template, so an empty folder is mounted", spell.Quote(m.name)),
				m.name, a.configKeys, "config templates", "add it to configTemplates"))
		}
	}
}

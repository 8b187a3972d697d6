package lint

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const kusciaIgnored code.Code = "kuscia-ignored"

var kusciaIgnoredCheck = Check{
	Codes: []code.Code{kusciaIgnored}, Kuscia: inTurn(checkIgnoredFields, checkClaims), Run: inTurn(checkNamespace, checkIgnoredContainers),
}

func checkNamespace(r *run) {
	const ignored = "Kuscia acts only on those in the namespace " + kuscia.CrossDomain
	switch {
	case r.namespace.name != "" && r.namespace.name != kuscia.CrossDomain:
		r.found.Add(kusciaIgnored.Warning(r.namespace.at, "this %s would never run: %s", r.kind, ignored).WithHelp("write namespace: %s", kuscia.CrossDomain))
	case r.namespace.name == "" && r.Settings.Namespace != kuscia.CrossDomain && !r.refused:
		r.found.Add(kusciaIgnored.Warning(r.namespace.at, "this %s names no namespace, and %s", r.kind, ignored).
			WithHelp("write namespace: %[1]s, or pass --namespace %[1]s if it is applied that way", kuscia.CrossDomain))
	}
}

// checkIgnoredFields reports what the CRD lets a party set, and its controller never reads.
func checkIgnoredFields(o *kusciaObject) {
	if o.refused || o.Get("metadata", "ownerReferences").Len() > 0 { // a job copies whole containers into its tasks
		return
	}
	ofPod, ofContainer := []string{"containers", "affinity"}, []string{"resources"}
	if o.kind == kusciaTask {
		ofPod, ofContainer = []string{"containers", "restartPolicy"}, []string{"command", "args", "env", "resources"}
	}
	for _, r := range o.runs {
		for _, spec := range nodesAt(r.Spec, "parties[].template.spec") {
			if keys := keysBeside(spec, ofPod...); len(keys) > 0 {
				o.found.Add(kusciaIgnored.Warning(keys[0].Span(), "Kuscia gives no %s to the pods of a %s", keys[0].Text(), o.kind).WithHelp("remove it"))
			}
			for _, c := range spec.Get("containers").Items() {
				if keys := keysBeside(c, append(ofContainer, "name", "workingDir")...); len(keys) > 0 {
					o.found.Add(kusciaIgnored.Warning(keys[0].Span(), "Kuscia discards this container's %s: a party of a %s can change only %s",
						spell.List(xslices.Map(keys, tree.Node.Text), "and"), o.kind, spell.List(ofContainer, "and")).
						WithHelp("set the rest in the AppImage, in a deploy template for this party's role"))
				}
			}
		}
		shared := xslices.Map(kuscia.SharedResources(), func(name corev1.ResourceName) string { return string(name) })
		for _, list := range append(nodesAt(r.Spec, "parties[].resources.requests"), nodesAt(r.Spec, "parties[].resources.limits")...) {
			for _, key := range keysBeside(list, shared...) {
				d := kusciaIgnored.Warning(key.Span(), "Kuscia discards the %s of a job's party", spell.Quote(key.Text()))
				o.found.Add(suggest(d, key.Text(), shared, "resources that it passes on", "ask for it in the AppImage"))
			}
		}
	}
}

// keysBeside returns the other keys of a mapping that have a value.
func keysBeside(n tree.Node, used ...string) (keys []tree.Node) {
	for key, value := range n.Entries() {
		if !slices.Contains(used, key.Text()) && (value.Len() > 0 || value.Str() != "") {
			keys = append(keys, key)
		}
	}
	return keys
}

func checkClaims(o *kusciaObject) {
	for _, spec := range o.podSpecs {
		for _, resources := range nodesAt(spec, "containers[].resources") {
			if resources.Get("claims").Len() > 0 && !o.refused {
				o.found.Add(kusciaIgnored.Warning(resources.Key("claims").Span(), "Kuscia's pods have no resourceClaims for these to name").
					WithHelp("remove them: Kubernetes drops them, or from 1.34 on refuses the pod"))
			}
		}
	}
}

// checkIgnoredContainers reports a party's container that stands for none of its template's.
func checkIgnoredContainers(r *run) {
	for _, p := range r.known {
		base := p.app.deploy[p.template]
		var used []int
		for i := range base.Spec.Containers {
			used = append(used, r.Overrides(p.Party, base, i)...)
		}
		names := xslices.Map(base.Spec.Containers, func(c kuscia.Container) string { return c.Name })
		for j, c := range p.Template.Spec.Containers {
			at := p.at.span("template", "spec", "containers", strconv.Itoa(j), "name")
			switch i := slices.Index(names, c.Name); {
			case !slices.Contains(used, j) && r.IsDeployment:
				d := kusciaIgnored.Warning(at, "the party's template has no container named %s, so Kuscia discards this one", spell.Quote(c.Name))
				r.found.Add(suggest(d, c.Name, names, "containers", "a party cannot add one"))
			case !slices.Contains(used, j):
				r.found.Add(kusciaIgnored.Warning(at, "the party's template has only %s, so Kuscia discards this one", spell.Count(len(names), "container")).
					WithHelp("a party cannot add a container: add it in the AppImage"))
			case !r.IsDeployment && i >= 0 && i != j:
				r.found.Add(kusciaIgnored.Warning(at, "Kuscia matches a task's containers by position, so this changes %s, and not %s", spell.Quote(names[j]), spell.Quote(c.Name)).
					WithHelp("list them in the template's order: %s", spell.List(names, "and")))
			}
		}
	}
}

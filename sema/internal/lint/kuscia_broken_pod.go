package lint

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema/internal/validate"
)

// What Kubernetes refuses of the objects that Kuscia builds.

func refusalIn(object string, r validate.Refusal, at diag.Span) diag.Diagnostic {
	return kusciaBroken.Error(at, "in the %s that Kuscia makes, the API server refuses %s", object, r.What).WithHelp("%s", r.Fix)
}

func checkConfigMap(o *kusciaObject) {
	configs, whole := o.Node, o.Span()
	if spec := o.Get("spec"); o.kind == appImage {
		configs, whole = spec.Get("configTemplates"), spec.Key("configTemplates").Span()
	}
	for _, r := range validate.ConfigMapData(o.texts) {
		if len(r.Path) == 0 {
			o.found.Add(refusalIn("ConfigMap", r, whole))
		} else {
			o.found.Add(refusalIn("ConfigMap", r, configs.Key(r.Path[0]).Span()))
		}
	}
}

// checkTemplatePods judges what a party that changes nothing would get.
func checkTemplatePods(o *kusciaObject) {
	if o.refused {
		return
	}
	a := &o.application
	for i, t := range a.deploy {
		for _, r := range slices.Concat(podRefusals(a.instance(anyTask, kuscia.Party{}, i)), podRefusals(a.instance(anyDeployment, kuscia.Party{}, i))) {
			o.found.Add(refusalIn("pod", r, a.placeOf(i, r.Path)))
		}
		for _, role := range kuscia.Roles(t.Role) {
			if role == strings.TrimSpace(role) { // or kuscia-role says what is wrong with it
				o.found.Add(checkRoleInNames(a, i, role)...)
			}
		}
	}
}

// podRefusals leaves out the variables that Kuscia adds, whose faults are those of the ports' names.
func podRefusals(in kuscia.Instance) []validate.Refusal {
	var spec corev1.PodSpec
	if objects := in.Objects(); in.IsDeployment {
		spec = objects.Deployment.Spec.Template.Spec
	} else {
		spec = objects.Pod.Spec
	}
	for i, c := range in.Template.Spec.Containers {
		spec.Containers[i].Env = c.Env
	}
	return validate.PodSpec(spec)
}

// placeOf returns where a template has a field of its pod's spec.
func (a *application) placeOf(template int, path []string) diag.Span {
	path = slices.Concat([]string{"spec"}, path)
	const field = 3 // after spec, containers and the index
	switch {
	case len(path) > field && path[field] == "image":
		return a.imageAt
	case len(path) > field && path[field] == "volumeMounts":
		path[field] = "configVolumeMounts"
	}
	return a.deployAt[template].span(path...)
}

func checkRoleInNames(a *application, template int, role string) diag.List {
	p, at := kuscia.Party{Role: role}, a.deployAt[template].span("role")
	inTask, inDeployment := nameRefusal(a.instance(anyTask, p, template)), nameRefusal(a.instance(anyDeployment, p, template))
	switch {
	case inDeployment != nil:
		return diag.List{inNames(diag.Error, at, "the role "+spell.Quote(role), cmp.Or(inTask, inDeployment))}
	case inTask != nil: // the template may be meant for deployments alone
		return diag.List{inNames(diag.Warning, at, "for a task, the role "+spell.Quote(role), inTask)}
	}
	return nil
}

func inNames(severity diag.Severity, at diag.Span, part string, r *validate.Refusal) diag.Diagnostic {
	return kusciaBroken.At(severity, at, "%s goes into the names and labels that Kuscia makes, and the API server refuses %s", part, r.What).WithHelp("%s", r.Fix)
}

// nameRefusal returns the first fault in the names and labels of a party's objects, unless that is one of a port's name.
func nameRefusal(in kuscia.Instance) *validate.Refusal {
	var found []validate.Refusal
	objects := in.Objects()
	if in.IsDeployment {
		found = validate.Meta("Deployment", objects.Deployment.ObjectMeta)
	} else {
		found = slices.Concat(validate.Meta(kuscia.TaskKind, metav1.ObjectMeta{Name: in.Name}), validate.Meta("Pod", objects.Pod.ObjectMeta))
	}
	if objects.ConfigMap != nil {
		found = append(found, validate.Meta("ConfigMap", objects.ConfigMap.ObjectMeta)...)
	}
	for _, s := range objects.Services {
		if len(validation.IsValidPortName(s.Spec.Ports[0].Name)) == 0 {
			found = append(found, validate.Meta("Service", s.ObjectMeta)...)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return &found[0]
}

// checkPartyPods judges what each party adds to its template. Without the AppImage, it can judge only names.
func checkPartyPods(r *run) {
	for _, p := range r.parties {
		switch {
		case r.isKnown(p):
			checkPartyNames(r, p, p.pod)
			checkOverrides(r, p)
		case !r.refused && p.app == nil:
			checkPartyNames(r, p, kuscia.Instance{Run: r.Run, Party: p.Party})
		}
	}
}

// checkPartyNames blames the part without which the names would do.
func checkPartyNames(r *run, p party, in kuscia.Instance) {
	if !isServiceNamePrefix(p.ServiceNamePrefix) { // which has its own error
		in.ServiceNamePrefix, in.Ports = "", kuscia.AllocatedPorts{}
	}
	refusal := nameRefusal(in)
	if refusal == nil {
		return
	}
	noPrefix, noRole := in, in
	noPrefix.ServiceNamePrefix, noRole.Role = "", ""
	switch {
	case nameRefusal(noPrefix) == nil:
		r.found.Add(inNames(diag.Error, p.at.span("serviceNamePrefix"), "this prefix", refusal))
	case nameRefusal(noRole) == nil:
		r.found.Add(inNames(diag.Error, p.at.span("role"), "the role "+spell.Quote(p.Role), refusal))
	default:
		r.found.Add(inNames(diag.Error, r.nameAt, "this name", nameRefusal(noRole)))
	}
}

func checkOverrides(r *run, p party) {
	ofTemplate := podRefusals(p.app.instance(r.Run, kuscia.Party{}, p.template))
	for _, refusal := range podRefusals(p.pod) {
		if slices.ContainsFunc(ofTemplate, func(t validate.Refusal) bool { return t.What == refusal.What && slices.Equal(t.Path, refusal.Path) }) {
			continue
		}
		d := refusalIn("pod", refusal, p.placeOf(r.Run, refusal.Path))
		r.found.Add(d.WithRelated(p.app.placeOf(p.template, refusal.Path), "the party's settings are merged with this"))
	}
}

// placeOf returns where a party changes a field of its pod's spec, or the nearest place that it has.
func (p party) placeOf(r kuscia.Run, path []string) diag.Span {
	if len(path) < 3 { // not within a container
		return p.at.nearest("template", "spec").span(path...)
	}
	i, _ := strconv.Atoi(path[1])
	base, within := p.app.deploy[p.template], slices.Clone(path[2:])
	own := r.Overrides(p.Party, base, i)
	containers := p.at.nearest("template", "spec", "containers") // or for a job the party itself, which has the resources
	if len(own) == 0 {
		return containers.span(within...)
	}
	if within[0] == "env" { // the party's come after the template's
		j, _ := strconv.Atoi(within[1])
		within[1] = strconv.Itoa(j - len(base.Spec.Containers[i].Env))
	}
	return containers.nearest(strconv.Itoa(own[len(own)-1])).span(within...)
}

// checkServicesDiffer reports two parties of one domain whose Services get the same name.
func checkServicesDiffer(r *run) {
	type service struct{ domain, name string }
	first := map[service]party{}
	for _, p := range r.known {
		for _, s := range p.pod.Objects().Services {
			if other, taken := first[service{p.Domain, s.Name}]; taken && other.Role != p.Role {
				r.found.Add(kusciaBroken.Error(p.at.span("serviceNamePrefix"), "two parties of %s would each get the Service %s", p.Domain, spell.Quote(s.Name)).
					WithRelated(other.at.span("serviceNamePrefix"), "the other one").WithHelp("give each party of a domain a serviceNamePrefix of its own"))
				break
			}
			first[service{p.Domain, s.Name}] = p
		}
	}
}

// checkServicePorts reports the one name that a container's port may have and its Service may not.
func checkServicePorts(t deployTemplate, found *diag.List) {
	for _, port := range nodesAt(t.Node, "spec.containers[].ports[]") {
		scope := kuscia.Scope(port.Get("scope").Str())
		if name := port.Get("name"); name.Kind() == tree.String && name.Text() == "" && cmp.Or(scope, kuscia.Local) != kuscia.Local {
			found.Add(refusalIn("Service", validate.Refusal{What: "a name that ends in the empty name of this port", Fix: "name the port"}, name.Span()))
		}
	}
}

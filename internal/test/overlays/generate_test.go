package overlays_test

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

type object = map[string]any

// repository is a random kustomize tree: its files by name, and the folders that are deployed.
type repository struct {
	files map[string]string
	roots []string
	apps  []app
}

// app is a workload of the base. Its image bears its name, by which it is known in a build.
type app struct{ name, apiVersion, kind string }

var apps = []app{{"web", "apps/v1", "Deployment"}, {"store", "apps/v1", "StatefulSet"}, {"agent", "apps/v1", "DaemonSet"}, {"report", "batch/v1", "CronJob"}}

func (a app) templatePath() []string {
	if a.kind == "CronJob" {
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return []string{"spec", "template"}
}

const (
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
	hostname  = "kubernetes.io/hostname"
	zone      = "topology.kubernetes.io/zone"
)

// lists are the paths from a pod spec to the lists that the trees use.
var lists = [][]string{
	{"tolerations"},
	{"affinity", "nodeAffinity", required, "nodeSelectorTerms"},
	{"affinity", "nodeAffinity", preferred},
	{"affinity", "podAntiAffinity", required},
	{"affinity", "podAffinity", preferred},
	{"topologySpreadConstraints"},
}

type generator struct {
	t *rapid.T
	repository
	serial int
}

// chance is true in about one case of n. rapid favours the ends of a range, so it draws among many.
func (g *generator) chance(n int) bool { return g.pick(n) == n-1 }

func (g *generator) pick(n int) int {
	return int(rapid.Uint32().Draw(g.t, "pick") * 2654435761 >> 8 % uint32(n))
}

func nest(path []string, value any) object {
	for _, key := range slices.Backward(path) {
		value = object{key: value}
	}
	return value.(object)
}

func merge(into, from object) object {
	for key, value := range from {
		if inner, both := into[key].(object); both {
			value = merge(inner, value.(object))
		}
		into[key] = value
	}
	return into
}

func text(value any) string {
	out, err := yaml.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(out)
}

// item returns a hand-written item for a list, unlike any other in the tree unless it is about the workload's own pods.
func (g *generator) item(list int, a app) object {
	g.serial++
	key := fmt.Sprintf("example.com/hand-%d", g.serial)
	nodes := object{"matchExpressions": []any{object{"key": key, "operator": "In", "values": []any{"a"}}}}
	pods := object{"matchLabels": object{"app": []string{a.name, "batch"}[g.pick(2)]}}
	if g.chance(3) {
		pods = object{"matchExpressions": []any{object{"key": "app", "operator": "In", "values": []any{[]string{a.name, "batch"}[g.pick(2)]}}}}
	}
	return []object{
		{"key": key, "operator": "Exists"},
		nodes,
		{"weight": 7, "preference": nodes},
		{"labelSelector": pods, "topologyKey": key},
		{"weight": 9, "podAffinityTerm": object{"labelSelector": pods, "topologyKey": key}},
		{"maxSkew": 2, "topologyKey": key, "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": pods},
	}[list]
}

func (g *generator) items(list int, a app) []any {
	items := []any{g.item(list, a)}
	if g.chance(4) {
		items = append(items, g.item(list, a))
	}
	return items
}

func (g *generator) placement(a app, oneIn int) object {
	spec := object{}
	for list, path := range lists {
		if g.chance(oneIn) {
			merge(spec, nest(path, g.items(list, a)))
		}
	}
	return spec
}

func (a app) object(spec object, withLabels bool) object {
	o := object{"apiVersion": a.apiVersion, "kind": a.kind, "metadata": object{"name": a.name}}
	merge(o, nest(a.templatePath(), object{"spec": spec}))
	if withLabels {
		labels := func() object { return object{"app": a.name, "track": "stable"} }
		merge(o, nest(a.templatePath(), nest([]string{"metadata", "labels"}, labels())))
		if a.kind != "CronJob" {
			merge(o, nest([]string{"spec", "selector", "matchLabels"}, labels()))
		}
	}
	return o
}

func newRepository(t *rapid.T) repository {
	g := &generator{t: t, repository: repository{files: map[string]string{}}}
	base := object{}
	var resources []any
	for i, a := range apps {
		if i > 0 && !g.chance(2) {
			continue
		}
		g.apps = append(g.apps, a)
		spec := merge(g.placement(a, 4), object{"containers": []any{object{"name": "main", "image": a.name}}})
		if name := a.name + ".yaml"; i == 0 || g.chance(2) {
			g.files["base/"+name], resources = text(a.object(spec, true)), append(resources, name)
		} else {
			g.files["base/web.yaml"] += "---\n" + text(a.object(spec, true))
		}
	}
	base["resources"] = resources
	if g.chance(4) {
		base["labels"] = []any{object{"includeSelectors": true, "pairs": object{"part-of": "shop"}}}
	}
	g.files["base/kustomization.yaml"] = text(base)

	component := object{"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
	g.addPatch("extra", component, false)
	g.files["extra/kustomization.yaml"] = text(component)

	for i := range 1 + g.pick(3) {
		g.addOverlay(fmt.Sprintf("env%d", i), "base")
	}
	switch last := len(g.roots) - 1; {
	case g.chance(5):
		parent := g.roots[last]
		g.roots = g.roots[:last]
		g.addOverlay("east", parent)
		g.addOverlay("west", parent)
	case last > 0 && g.chance(5):
		g.files["all/kustomization.yaml"] = text(object{"resources": []any{"../" + g.roots[0], "../" + g.roots[1]}})
		g.roots = append(g.roots[2:], "all")
	}
	return g.repository
}

func (g *generator) addOverlay(name, parent string) {
	k := object{"resources": []any{"../" + parent}}
	if g.chance(3) {
		k["namePrefix"] = name + "-"
	} else {
		k["namespace"] = name
	}
	switch g.pick(6) {
	case 0:
		k["commonLabels"] = object{"env": name}
	case 1:
		k["labels"] = []any{object{"includeSelectors": true, "pairs": object{"env": name}}}
	case 2:
		k["labels"] = []any{object{"includeSelectors": true, "pairs": object{"track": name}}}
	case 3:
		k["labels"] = []any{object{"includeTemplates": true, "pairs": object{"team": name}}}
	}
	if g.chance(3) {
		k["components"] = []any{"../extra"}
	}
	for range g.pick(3) {
		g.addPatch(name, k, parent == "base" && k["components"] == nil)
	}
	g.files[name+"/kustomization.yaml"] = text(k)
	g.roots = append(g.roots, name)
}

// addPatch gives a kustomization a patch of one workload, in one of the ways in which people write them.
func (g *generator) addPatch(folder string, k object, mayRepeatLabels bool) {
	a := g.apps[g.pick(len(g.apps))]
	entry, field := object{}, "patches"
	var patch any
	if g.chance(3) {
		patch, entry["target"] = g.operations(a), object{"kind": a.kind, "name": a.name}
		if g.chance(4) {
			field = "patchesJson6902"
		}
	} else {
		spec := g.placement(a, 4)
		if len(spec) == 0 || g.chance(2) {
			spec["containers"] = []any{object{"name": "main", "args": []any{folder}}}
		}
		switch g.pick(40) {
		case 20:
			spec["tolerations"] = nil
		case 21, 22:
			spec["tolerations"] = []any{}
		}
		patch = a.object(spec, mayRepeatLabels && g.chance(3))
		if g.chance(4) {
			field = "patchesStrategicMerge"
		}
	}
	var value any = entry
	g.serial++
	if name := fmt.Sprintf("patch-%d.yaml", g.serial); g.chance(3) {
		entry["patch"] = text(patch)
	} else {
		g.files[folder+"/"+name], entry["path"] = text(patch), name
	}
	if field == "patchesStrategicMerge" {
		for _, only := range entry {
			value = only
		}
	}
	all, _ := k[field].([]any)
	k[field] = append(all, value)
}

func (g *generator) operations(a app) []any {
	spec := "/" + strings.Join(a.templatePath(), "/") + "/spec/"
	add := func(path string, value any) object { return object{"op": "add", "path": spec + path, "value": value} }
	list := 1 + g.pick(4)
	affinity := add("affinity", nest(lists[list][1:], g.items(list, a)))
	switch g.pick(5) {
	case 0:
		return []any{add("priorityClassName", "high")}
	case 1:
		return []any{add("tolerations", g.items(0, a)), add("tolerations/-", g.item(0, a))}
	case 2:
		return []any{add("topologySpreadConstraints", g.items(5, a))}
	case 3:
		return []any{affinity, add("affinity/podAntiAffinity", nest(lists[3][2:], g.items(3, a)))}
	}
	return []any{affinity}
}

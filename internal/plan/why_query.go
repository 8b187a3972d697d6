package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// Query names a pod or a workload, or with no name asks about every Pending pod. With no namespace it looks in all.
type Query struct{ Kind, Name, Namespace string }

// shortKinds are kubectl's short names.
var shortKinds = map[string]string{
	"po": "pod", "deploy": "deployment", "rs": "replicaset", "sts": "statefulset", "ds": "daemonset",
	"rc": "replicationcontroller", "cj": "cronjob", "ro": "rollout", "dc": "deploymentconfig",
}

// Is reports whether the query's kind, in any of kubectl's spellings, is the one of that name.
func (q Query) Is(kind string) bool {
	written, _, _ := strings.Cut(strings.ToLower(cmp.Or(q.Kind, "pod")), ".")
	kind = strings.ToLower(kind)
	return written == kind || written == kind+"s" || written == kind+"es" || shortKinds[written] == kind
}

// asked is what a query has found.
type asked struct {
	pods      []*workload
	templates []*workload // of a workload with no Pending pod
	replicas  []*workload // the pods of that workload
}

func (w *workload) isPending() bool {
	return w.Kind.Bare && !w.isRunning() && !w.finished && !w.terminating
}

func (q Query) find(all []*workload) (a asked, err error) {
	if q.Name == "" {
		if q.Namespace != "" && !slices.ContainsFunc(all, func(w *workload) bool { return w.Namespace == q.Namespace }) {
			if meant, ok := spell.Nearest(q.Namespace, xslices.Unique(xslices.Map(all, func(w *workload) string { return w.Namespace }))...); ok {
				return a, fmt.Errorf("there is no pod in the namespace %s: did you mean %s?", spell.Quote(q.Namespace), meant)
			}
		}
		return asked{pods: xslices.Filter(all, func(w *workload) bool { return w.isPending() && (q.Namespace == "" || w.Namespace == q.Namespace) })}, nil
	}
	owners := newOwners(all)
	id, err := q.identify(all, owners)
	if err != nil {
		return a, err
	}
	sites := xslices.Filter(all, func(w *workload) bool { return w.identity() == id })
	if len(sites) > 0 && sites[0].Kind.Bare {
		return asked{pods: sites}, nil
	}
	claimants := newClaimants(sites, owners)
	replicas := xslices.Filter(all, func(w *workload) bool {
		return w.Kind.Bare && w.Namespace == id.namespace && (slices.Contains(owners.chain(w), id) || claimants.of(w) != nil)
	})
	if a.pods = xslices.Filter(replicas, (*workload).isPending); len(a.pods) > 0 {
		return a, nil
	} else if len(sites) == 0 {
		return a, fmt.Errorf("%s/%s has no Pending pod, and its template is not among the cluster's objects\nname one of its pods, such as %s, or %s",
			id.kind, id.name, replicas[0].Name, dumpAgain)
	}
	return asked{templates: sites, replicas: replicas}, nil
}

// identify finds the one object of that name. A controller is known from its pods too.
func (q Query) identify(all []*workload, o owners) (identity, error) {
	known := xslices.Map(all, (*workload).identity)
	isNamed := func(id identity) bool { return id.name == q.Name && q.Is(id.kind) }
	if !q.Is("Pod") || !slices.ContainsFunc(known, isNamed) {
		for _, w := range all {
			if w.Kind.Bare && w.controller.kind != "Node" {
				known = append(known, o.chain(w)...)
			}
		}
	}
	named := xslices.Unique(xslices.Filter(known, isNamed))
	if i := slices.IndexFunc(named, func(id identity) bool { return id.namespace == cmp.Or(q.Namespace, "default") }); i >= 0 {
		return named[i], nil
	}
	namespaces := xslices.Map(named, func(id identity) string { return id.namespace })
	what := strings.ToLower(cmp.Or(q.Kind, "pod")) + " " + spell.Quote(q.Name)
	switch {
	case q.Namespace == "" && len(named) == 1:
		return named[0], nil
	case q.Namespace == "" && len(named) > 1:
		return identity{}, fmt.Errorf("there is a %s in each of %s: choose one with -n", what, spell.List(namespaces, "and"))
	case q.Namespace != "":
		what += " in the namespace " + q.Namespace
	}
	if len(named) > 0 {
		return identity{}, fmt.Errorf("there is no %s, but there is in %s: write -n %s", what, spell.List(namespaces, "and"), namespaces[0])
	} else if meant, ok := q.nearest(xslices.Unique(known)); ok {
		return identity{}, fmt.Errorf("there is no %s: did you mean %s?", what, meant)
	} else if !q.Is("Pod") && !slices.ContainsFunc(known, func(id identity) bool { return q.Is(id.kind) }) {
		return identity{}, fmt.Errorf("no workload is of the kind %s\nname a pod, or what makes pods, as in deployment/web", spell.Quote(q.Kind))
	}
	return identity{}, fmt.Errorf("there is no %s\nwith no name, why explains every Pending pod", what)
}

// nearest returns the arguments that name the likeliest object: one of that name and another kind, one that is spelled
// nearly so, or a pod whose name starts so.
func (q Query) nearest(known []identity) (string, bool) {
	slices.SortStableFunc(known, func(a, b identity) int { return q.remoteness(a) - q.remoteness(b) })
	names := xslices.Map(known, func(id identity) string { return id.name })
	i := slices.Index(names, q.Name)
	if i < 0 {
		meant, ok := spell.Nearest(q.Name, names...)
		i = slices.IndexFunc(names, func(name string) bool { return ok && name == meant || !ok && strings.HasPrefix(name, q.Name) })
	}
	if i < 0 {
		return "", false
	}
	meant := known[i].name
	if known[i].kind != "Pod" || !q.Is("Pod") {
		meant = strings.ToLower(known[i].kind) + "/" + meant
	}
	if known[i].namespace != q.Namespace {
		meant += " -n " + known[i].namespace
	}
	return meant, true
}

func (q Query) remoteness(id identity) (steps int) {
	if id.namespace != q.Namespace {
		steps++
	}
	if !q.Is(id.kind) {
		steps++
	}
	return steps
}

// others leaves out the pods that are taken off their nodes: one that is asked about, and those of a DaemonSet whose template is.
func (a asked) others(all []*workload) []*workload {
	gone := map[*workload]bool{}
	for _, pod := range a.pods {
		gone[pod] = pod.isRunning()
	}
	for _, pod := range a.replicas {
		gone[pod] = a.templates[0].Kind.OnePerNode
	}
	return xslices.Filter(all, func(w *workload) bool { return !gone[w] })
}

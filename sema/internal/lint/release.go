package lint

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// This file gathers what the lints of budgets and claims judge: workloads, with the objects that are deployed beside them.

func newReleaseCheck() Check {
	var documents driver.Collector[*companions]
	return Check{
		Codes: []code.Code{code.SurgeOnClaim, blockingBudget, overlappingBudgets},
		Document: func(d *driver.Document) {
			if c := readCompanions(d); len(c.budgets)+len(c.scalers)+len(c.claims)+len(c.traits) > 0 {
				documents.Add(d, &c)
			}
		},
		Project: func(p *project) {
			for _, r := range p.releases(documents.All(p.Project)) {
				checkSurges(r)
				covered := r.coverage()
				checkBlockingBudgets(r, covered)
				checkOverlappingBudgets(r, covered)
			}
		},
	}
}

// companions is what a document says beyond its workloads' placement.
type companions struct {
	file    *driver.File
	budgets []*ir.DisruptionBudget
	scalers []scaler
	claims  []claim
	traits  []traits // of the workloads that have any
}

type objectName struct{ namespace, kind, name string }

func nameOf(w *ir.Workload) objectName { return objectName{w.Namespace, w.Kind.Name, w.Name} }

// scaler is a HorizontalPodAutoscaler, or a ScaledObject of KEDA's.
type scaler struct {
	target objectName
	replicaRange
}

// replicaRange is how many pods a workload has while it has any.
type replicaRange struct {
	least, most int
	scaledAt    diag.Span // the autoscaler, if there is one
}

// unbounded is the most pods of a workload whose manifest does not tell.
const unbounded = math.MaxInt32

type traits struct {
	of         *ir.Workload
	controller objectName // that made the object
	mounts     []mount
	uncounted  bool // its manifest does not tell how many pods run
	isTest     bool // Helm makes it only for "helm test"
	isTidied   bool // it is deleted once it has finished
}

func readCompanions(d *driver.Document) companions {
	c := companions{file: d.File}
	for _, o := range d.Objects {
		var reader manifest.Reader
		if b, ok := reader.Budget(o, ""); ok {
			c.budgets = append(c.budgets, b)
		} else if s, ok := readScaler(o); ok {
			c.scalers = append(c.scalers, s)
		} else if claim, ok := readClaim(o); ok {
			c.claims = append(c.claims, claim)
		}
		d.Found.Add(xslices.Filter(reader.Faults.Diagnostics(), func(fault diag.Diagnostic) bool { return !isPlaceholder(fault.Span.Text()) })...)
		for _, t := range o.Templates {
			if own := readTraits(t); own.controller.kind != "" || len(own.mounts) > 0 || own.uncounted || own.isTest || own.isTidied {
				c.traits = append(c.traits, own)
			}
		}
	}
	return c
}

// isPlaceholder reports whether some tool has yet to fill in a value, as with ${MIN} or {{ .min }}.
func isPlaceholder(text string) bool {
	return strings.ContainsAny(text, "$<") || strings.Contains(text, "{{")
}

func readScaler(o *manifest.Object) (scaler, bool) {
	least, most := "minReplicas", "maxReplicas"
	if o.Is("keda.sh", "ScaledObject") {
		least, most = "minReplicaCount", "maxReplicaCount"
	} else if !o.Is("autoscaling", "HorizontalPodAutoscaler") {
		return scaler{}, false
	}
	spec := o.Node.Get("spec")
	count := func(key string, byDefault int) int {
		n, ok := spec.Get(key).Int()
		switch {
		case ok:
			return int(min(max(n, 1), unbounded))
		case spec.Get(key).Kind() == tree.Null:
			return byDefault
		}
		return unbounded
	}
	target := objectName{o.Namespace, cmp.Or(spec.Get("scaleTargetRef", "kind").Str(), "Deployment"), spec.Get("scaleTargetRef", "name").Str()}
	return scaler{target, replicaRange{count(least, 1), count(most, unbounded), o.NameSpan()}}, true
}

func readTraits(t *manifest.Template) traits {
	metadata := t.Object.Node.Get("metadata")
	annotation := func(key string) string { return metadata.Get("annotations", key).Text() }
	own := traits{
		of: t.Workload, mounts: readMounts(t), uncounted: !hasFixedCount(t), isTest: strings.HasPrefix(annotation("helm.sh/hook"), "test"),
		isTidied: t.Kind.RunsToCompletion && (t.Parent.Get("ttlSecondsAfterFinished").Exists() ||
			strings.Contains(annotation("helm.sh/hook-delete-policy"), "hook-succeeded") || strings.Contains(annotation("argocd.argoproj.io/hook-delete-policy"), "HookSucceeded")),
	}
	for _, owner := range metadata.Get("ownerReferences").Items() {
		if owner.Get("controller").True() {
			own.controller = objectName{t.Namespace, owner.Get("kind").Str(), owner.Get("name").Str()}
		}
	}
	return own
}

// hasFixedCount is false where the nodes, the clock, a controller's own autoscaling or a placeholder decide how many pods run.
func hasFixedCount(t *manifest.Template) bool {
	isOpen := func(path kube.Path) bool {
		_, isNumber := t.Get(path).Int()
		return !isNumber && t.Get(path).Kind() != tree.Null
	}
	switch k := t.Kind; {
	case t.IsDeclared, k.OnePerNode, k.Name == "CronJob", t.Object.Group() == "ray.io", slices.ContainsFunc(t.Layout.Replicas.Counts(), isOpen):
		return false
	case k.Operator != nil:
		return !slices.ContainsFunc(t.Layout.Caveats, func(c kube.Caveat) bool { return c.When.Allows(t.Get) })
	default: // of a template that a Rollout borrows, an autoscaler would name the Rollout
		return k.Alone == nil && (!k.Custom || t.Layout == kube.PodTemplate && !k.RunsToCompletion)
	}
}

// release is what is deployed together: the objects of one build, or those of the loose files.
type release struct {
	*project
	companions
	build   string
	members []*member
}

// member is a workload that starts pods.
type member struct {
	*ir.Workload
	traits
	replicaRange
}

// releases leaves out those with neither a budget nor a claim.
func (p *project) releases(documents []*companions) (all []*release) {
	builds := map[*driver.File]string{}
	for _, f := range p.Built {
		builds[f] = f.Name
	}
	byBuild := map[string]*release{}
	for _, group := range xslices.GroupBy(documents, func(c *companions) string { return builds[c.file] }) {
		r := &release{project: p, build: builds[group[0].file]}
		for _, c := range group {
			r.budgets, r.scalers = append(r.budgets, c.budgets...), append(r.scalers, c.scalers...)
			r.claims, r.traits = append(r.claims, c.claims...), append(r.traits, c.traits...)
		}
		for _, b := range r.budgets {
			b.Namespace = r.namespace(b.Namespace)
		}
		if len(r.budgets)+len(r.claims) > 0 {
			all, byBuild[r.build] = append(all, r), r
		}
	}
	if len(all) == 0 {
		return nil
	}
	for _, workloads := range xslices.GroupBy(p.Workloads, func(w *ir.Workload) string { return w.Overlay }) {
		if r := byBuild[workloads[0].Overlay]; r != nil {
			r.addMembers(workloads)
		}
	}
	return all
}

func (r *release) namespace(written string) string { return cmp.Or(written, r.Settings.Namespace) }

func (r *release) addMembers(workloads []*ir.Workload) {
	traitsOf, scalers := map[*ir.Workload]traits{}, map[objectName][]scaler{}
	given, patched := map[objectName]bool{}, map[objectName]bool{}
	for _, t := range r.traits {
		traitsOf[t.of] = t
	}
	for _, s := range r.scalers {
		scalers[s.target.anywhere()] = append(scalers[s.target.anywhere()], s)
	}
	for _, w := range workloads {
		given[nameOf(w)] = true
		if w.IsPatch {
			patched[nameOf(w).anywhere()] = true
		}
	}
	for _, w := range workloads {
		m, name := &member{w, traitsOf[w], replicaRange{least: w.Replicas, most: w.Replicas}}, nameOf(w).anywhere()
		if w.IsPatch || w.Kind.Blueprint || m.isTest || given[m.controller] {
			continue
		}
		if m.uncounted || m.controller.kind != "" || patched[name] {
			m.least, m.most = unbounded, unbounded
		}
		for _, s := range scalers[name] {
			if sameNamespace(r.namespace(s.target.namespace), w.Namespace) != kube.No {
				m.replicaRange = s.replicaRange
			}
		}
		if m.most > 0 {
			r.members = append(r.members, m)
		}
	}
}

func (n objectName) anywhere() objectName { return objectName{kind: n.kind, name: n.name} }

// sameNamespace takes the objects that name none to share one, which may be any.
func sameNamespace(a, b string) kube.Match {
	switch {
	case a == b:
		return kube.Yes
	case a == "" || b == "":
		return kube.Maybe
	}
	return kube.No
}

func (r *release) report(d diag.Diagnostic) { r.log.Found.Add(r.Overlays.Admit(r.build, d)...) }

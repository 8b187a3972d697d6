package plan

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/admission"
	"github.com/sclc/sclc/internal/plan/revision"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/plan/storage"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// workload is a pod or a pod template as it is written, with what its object says of its count, its updates and its state.
type workload struct {
	*ir.Workload
	controller identity
	generated  bool // its name is only a prefix
	fetched    bool
	isHook     bool // Helm creates it anew for each release
	*needs
	sibling *sibling // if it has not been read in full

	hasCount  bool
	suspended bool
	status

	made         *made // if it is of a Kuscia party
	isSuperseded bool  // that party is among the same manifests

	// Of a pod that an earlier release is taken to have made.
	madeFrom *workload
	replica  int
}

// needs is what a pod asks for beside its constraints, and how its controller replaces it. It is large, and siblings share it.
type needs struct {
	spec     admission.Spec
	claims   storage.Claims
	revision revision.Template
	caveats  diag.List
	waiting  waiting

	daemonUpdate *kube.RollingUpdate
	partition    int
	holdsPods    string // why a new template replaces no pod, if so
}

type status struct {
	finished, terminating        bool
	health                       solver.Health
	hasNoPods                    bool   // it says so
	revisionLabel, revisionValue string // that the pods of its template have
	remaining                    int    // of a Job's completions; -1 if that is not known
}

func (w *workload) identity() identity { return identity{w.Namespace, w.Kind.Name, w.Name} }

func (w *workload) isRunning() bool { return w.Kind.Bare && w.NodeName != "" }

func readWorkload(d *tree.Decoder, t *manifest.Template) *workload {
	o := t.Object
	w := &workload{
		Workload: t.Workload, controller: controllerOf(t), generated: o.Name == "" && !t.IsDeclared, fetched: o.Fetched(), isHook: len(hooks(o)) > 0,
		needs: &needs{spec: admission.ReadPod(d, t), claims: storage.ReadClaims(d, t), revision: revision.Read(t)}, status: readStatus(t),
		hasCount: t.Layout != kube.PodTemplate || t.Parent.Get("replicas").Kind() != tree.Null,
	}
	if w.readKuscia(t); !w.isRunning() {
		w.caveats, w.waiting = caveats(t), readWaiting(t)
	}
	if !t.Kind.Bare {
		checkCounts(d, t)
		w.readStrategy(d, t)
		w.suspended = t.Kind.RunsToCompletion && slices.ContainsFunc([]tree.Node{t.Parent, o.Node.Get("spec"), o.Node.Get("spec", "runPolicy")},
			func(spec tree.Node) bool { return spec.Get("suspend").True() })
	}
	return w
}

func controllerOf(t *manifest.Template) identity {
	for _, owner := range t.Object.Node.Get("metadata", "ownerReferences").Items() {
		if owner.Get("controller").True() {
			return identity{t.Namespace, owner.Get("kind").Str(), owner.Get("name").Str()}
		}
	}
	return identity{}
}

const helmHook = "helm.sh/hook"

func hooks(o *manifest.Object) []string {
	return strings.FieldsFunc(o.Node.Get("metadata", "annotations", helmHook).Str(), func(r rune) bool { return r == ',' || r == ' ' })
}

// isTestHook reports whether only "helm test" creates the object. One from a cluster has been created.
func isTestHook(o *manifest.Object) bool {
	events := hooks(o)
	return len(events) > 0 && !o.Fetched() && !slices.ContainsFunc(events, func(event string) bool { return !strings.HasPrefix(event, "test") })
}

// condition returns the status of one of an object's conditions.
func condition(status tree.Node, kind string) string {
	for _, c := range status.Get("conditions").Items() {
		if c.Get("type").Text() == kind {
			return c.Get("status").Text()
		}
	}
	return ""
}

func isTerminating(object tree.Node) bool {
	return object.Get("metadata", "deletionTimestamp").Str() != ""
}

func readPodStatus(pod tree.Node) status {
	s, n := status{terminating: isTerminating(pod), remaining: -1}, pod.Get("status")
	phase := n.Get("phase").Text()
	if s.finished = phase == "Succeeded" || phase == "Failed"; phase == "Pending" {
		s.health = solver.Starting
	} else if ready := condition(n, "Ready"); ready != "" && ready != "True" {
		s.health = solver.Unready
	}
	return s
}

func readStatus(t *manifest.Template) status {
	if t.Kind.Bare {
		return readPodStatus(t.Object.Node)
	}
	meta, n := t.Object.Node.Get("metadata"), t.Object.Node.Get("status")
	s := status{terminating: isTerminating(t.Object.Node), remaining: -1}
	s.hasNoPods = t.Object.Fetched() && n.Exists() && !slices.ContainsFunc([]string{"replicas", "currentNumberScheduled", "active"}, func(key string) bool {
		pods, _ := n.Get(key).Int()
		return pods > 0
	})
	switch {
	case t.Kind.RunsToCompletion:
		s.finished = condition(n, "Complete") == "True" || condition(n, "Failed") == "True"
		if completions, given := t.Parent.Get("completions").Int(); given && !t.Kind.Custom {
			succeeded, _ := n.Get("succeeded").Int()
			s.remaining = int(max(completions-succeeded, 0))
		}
	case t.Kind.Numbered:
		s.revisionLabel, s.revisionValue = kube.RevisionHash, n.Get("updateRevision").Str()
	case t.Kind.OnePerNode:
		s.revisionLabel, s.revisionValue = "pod-template-generation", meta.Get("annotations", "deprecated.daemonset.template.generation").Str()
	}
	return s
}

func (w *workload) readStrategy(d *tree.Decoder, t *manifest.Template) {
	if t.Kind.RollingUpdate {
		checkBounds(d, t.Parent.Get("strategy", "rollingUpdate"), t.RollingUpdate != nil)
		if t.Parent.Get("paused").True() {
			w.holdsPods = "it is paused"
		}
		return
	}
	if !t.Kind.Numbered && !t.Kind.OnePerNode {
		if !t.Kind.Custom && !t.IsDeclared {
			w.holdsPods = "a " + t.Kind.Name + " replaces no pod"
		}
		return
	}
	strategy := d.Child(t.Parent, "updateStrategy", tree.Map)
	rolling := d.Child(strategy, "rollingUpdate", tree.Map)
	switch {
	case strategy.Get("type").Text() == "OnDelete":
		w.holdsPods = "its updateStrategy is OnDelete"
	case t.Kind.Numbered:
		partition, _ := d.Child(rolling, "partition", tree.Int).Int()
		w.partition = int(partition)
	default:
		checkBounds(d, rolling, true)
		w.daemonUpdate = &kube.RollingUpdate{
			MaxSurge: intstr.Parse(cmp.Or(rolling.Get("maxSurge").Str(), "0")), MaxUnavailable: intstr.Parse(cmp.Or(rolling.Get("maxUnavailable").Str(), "1")),
		}
	}
}

// checkCounts refuses the numbers that other commands may guess at, since the verdict depends on them.
func checkCounts(d *tree.Decoder, t *manifest.Template) {
	for _, path := range t.Layout.Replicas.Counts() {
		readCount(d, t.Get(path), path.Keys[len(path.Keys)-1])
	}
}

// readCount is false unless the node is a number of pods. Null is no fault.
func readCount(d *tree.Decoder, n tree.Node, name string) (int, bool) {
	count, given := n.Int()
	if d.Expect(n, name, tree.Int) && count < 0 {
		d.Faults.Add(code.WrongType.Error(n.Span(), "%s cannot be negative", name).WithHelp("write 0 or more"))
	}
	return int(count), given && count >= 0
}

func checkBounds(d *tree.Decoder, rollingUpdate tree.Node, isUsed bool) {
	for _, name := range []string{"maxSurge", "maxUnavailable"} {
		n := rollingUpdate.Get(name)
		if !isUsed || n.Kind() == tree.Null {
			continue
		}
		count, whole := n.Int()
		if !whole && len(validation.IsValidPercent(n.Str())) > 0 || count < 0 {
			d.Faults.Add(code.WrongType.Error(n.Span(), "%s must be a number of pods or a percentage", name).WithHelp("write it as 1 or 25%%, with no quotes around a number"))
		}
	}
}

package plan

import (
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Reader reads what the solver needs of each document. The zero Reader is ready for use.
type Reader struct {
	pods       driver.Collector[collectedPod]
	namespaces driver.Collector[namespace]
}

type namespace struct {
	name   string
	labels selector.Labels
}

type identity struct{ namespace, kind, name string }

type collectedPod struct {
	solver.Pod
	generated  bool // its name is only a prefix
	controller identity
}

// Pass returns the pass to run while the project is loaded.
func (r *Reader) Pass() driver.Pass { return driver.Pass{AfterBind: r.visit} }

func (r *Reader) visit(d *driver.Document) {
	var decoder tree.Decoder
	for _, o := range d.Objects {
		if o.Kind == "Namespace" && o.APIVersion == "v1" {
			r.namespaces.Add(d, namespace{o.Name, labelsOf(&decoder, o.Node)})
		}
		phase := o.Node.Get("status", "phase").Text()
		for _, t := range o.Templates {
			t.Recreated = false // a plan leaves a running pod on its node
			finished := t.Kind.Bare && (phase == "Succeeded" || phase == "Failed")
			if !t.IsPatch && !t.Kind.Blueprint && !finished {
				r.pods.Add(d, collectedPod{readPod(&decoder, t), o.Name == "", controllerOf(t)})
			}
		}
	}
	d.Found.Add(decoder.Faults.Diagnostics()...)
}

func controllerOf(t *manifest.Template) identity {
	for _, owner := range t.Object.Node.Get("metadata", "ownerReferences").Items() {
		if owner.Get("controller").True() {
			return identity{t.Namespace, owner.Get("kind").Str(), owner.Get("name").Str()}
		}
	}
	return identity{}
}

// listPods keeps the order of the inputs. Of a workload that is given twice the last counts, as with kubectl apply.
func (r *Reader) listPods(project *driver.Project) (pods []solver.Pod, found diag.List) {
	type template struct {
		kind                  *kube.Kind
		namespace, name, part string
	}
	index := map[template]int{}
	all, given := r.pods.All(project), map[identity]bool{}
	for _, pod := range all {
		given[identity{pod.Namespace, pod.Kind.Name, pod.Name}] = true
	}
	for _, pod := range all {
		w := pod.Workload
		if w.NodeName == "" && given[pod.controller] {
			continue
		}
		id := template{w.Kind, w.Namespace, w.Name, w.Part}
		if i, twice := index[id]; twice && !pod.generated && pods[i].At != w.At {
			found.Add(code.RepeatedWorkload.Warning(w.At, "%s is given twice, and only this one is planned", w).
				WithRelated(pods[i].At, "this one is left out").WithHelp("name only the files that are deployed together"))
			pods[i] = pod.Pod
		} else {
			index[id] = len(pods)
			pods = append(pods, pod.Pod)
		}
	}
	if len(pods) == 0 && !project.Broken {
		found.Add(code.NothingToPlan.Warning(diag.Span{}, "the manifests hold no pod to place").
			WithHelp("name the files with the workloads; for a custom kind, add --template-path KIND=PATH"))
	}
	return pods, append(found, tooMany(pods)...)
}

func tooMany(pods []solver.Pod) diag.List {
	replicas := 0
	for _, p := range pods {
		replicas += p.Replicas
		if replicas > limit.Replicas {
			return diag.List{code.Limit.Error(p.At, "with %s there are more than %d pods to place", p.Workload, limit.Replicas).WithHelp("plan fewer at once")}
		}
	}
	return nil
}

// Package plan puts manifests, rules and a node list before the planner, and draws its answer.
package plan

import (
	"cmp"
	"slices"
	"sync"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/check"
	"github.com/sclc/sclc/internal/code"
	"github.com/sclc/sclc/internal/limit"
	"github.com/sclc/sclc/internal/load"
	"github.com/sclc/sclc/internal/placement"
	"github.com/sclc/sclc/internal/planner"
	"github.com/sclc/sclc/internal/rules"
	"github.com/sclc/sclc/internal/selector"
	"github.com/sclc/sclc/internal/yamltree"
)

// Request is one question.
type Request struct {
	load.Settings
	planner.Options
	Program   *rules.Program
	Manifests []load.Input
	Nodes     []planner.Node
	Real      bool // the nodes are a real cluster's, so their labels say something
}

// Answer is the planner's result, with all that check finds too. Its verdict is unknown if the input could not be used.
type Answer struct {
	planner.Result
	Cluster planner.Cluster
}

// Run reads the manifests and plans them.
func Run(r Request) Answer {
	r.Namespace = cmp.Or(r.Namespace, "default")
	g := gatherer{pods: map[*placement.Workload]planner.Pod{}, namespaces: map[string]selector.Labels{}}
	project := load.Load(r.Manifests, load.Options{Settings: r.Settings, Program: r.Program, Running: true, Visit: g.visit})
	a := Answer{Cluster: planner.Cluster{Nodes: r.Nodes, Namespaces: g.namespaces}}
	replicas := 0
	for _, w := range project.Workloads {
		if pod, runs := g.pods[w]; runs {
			a.Cluster.Pods = append(a.Cluster.Pods, pod)
			if replicas += w.Replicas; replicas > limit.Replicas && replicas-w.Replicas <= limit.Replicas {
				project.Found.Add(code.Limit.Error(w.At, "with %s there are more than %d pods to place", w, limit.Replicas).WithHelp("plan fewer at once"))
			}
		}
	}
	// The plan settles what this note only suspects.
	found := slices.DeleteFunc(check.All(project), func(d diag.Diagnostic) bool { return d.Code == string(code.SpareNode) })
	if found = r.Policy().Apply(found); project.Broken || slices.ContainsFunc(found, spoilsInput) {
		a.Verdict, a.Found = planner.Unknown, found
		return a
	}
	a.Result = planner.Plan(a.Cluster, r.Options)
	a.Found.Add(strays(a.Cluster)...)
	if a.Found.Add(found...); r.Real {
		a.Found = sharpen(a.Found, a.Cluster)
	}
	a.Found = r.Policy().Apply(a.Found)
	return a
}

// spoilsInput is true of an error after which the workloads are not what the user meant.
func spoilsInput(d diag.Diagnostic) bool {
	return d.Severity == diag.Error && slices.Contains([]code.Code{
		code.Limit, code.WrongType, code.DuplicateKey, code.Refused, code.UnknownField, code.MisplacedField,
		code.NoSelf, code.KeyInSelector, code.SpreadClash, code.Inexpressible, code.EmptySelector,
	}, code.Code(d.Code))
}

// gatherer keeps what the planner needs of each document.
type gatherer struct {
	mutex      sync.Mutex
	pods       map[*placement.Workload]planner.Pod
	namespaces map[string]selector.Labels
}

func (g *gatherer) visit(d *load.Document) {
	check.Document(d)
	g.mutex.Lock()
	defer g.mutex.Unlock()
	var decoder yamltree.Decoder
	for _, o := range d.Objects {
		if o.Kind == "Namespace" && o.APIVersion == "v1" {
			g.namespaces[o.Name] = labelsOf(&decoder, o.Node)
		}
		phase := o.Node.Get("status", "phase").Text()
		for _, t := range o.Templates {
			if !t.Partial && !t.Kind.Kuscia && o.Kind != "PodTemplate" && (o.Kind != "Pod" || phase != "Succeeded" && phase != "Failed") {
				g.pods[t.Workload] = readPod(&decoder, t)
			}
		}
	}
	d.Found.Add(decoder.Found...)
}

func strays(c planner.Cluster) (found diag.List) {
	names := make(map[string]bool, len(c.Nodes))
	for _, n := range c.Nodes {
		names[n.Name] = true
	}
	for _, p := range c.Pods {
		if p.NodeName != "" && !names[p.NodeName] {
			found.Add(code.InvalidNodes.Warning(p.At, "%s runs on %s, which is not among the nodes, so it is left out", p.Workload, p.NodeName).
				WithHelp("give the nodes of the same cluster, or remove its nodeName to have it placed"))
		}
	}
	return found
}

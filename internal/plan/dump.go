package plan

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// This file finds the ways in which a dump is not the whole of one cluster.

// DumpCommand saves all that a plan reads of a cluster.
const DumpCommand = "kubectl get nodes,ns,pods,deploy,rs,sts,ds,jobs,pv,pvc,sc,pdb,hpa,quota,limitrange,priorityclass,runtimeclass -A -o yaml > cluster.yaml"

const dumpAgain = "save the cluster with: " + DumpCommand

// cutShort knows a List that has lost its end by its kind, which kubectl writes after the items.
func cutShort(doc *tree.Doc) diag.List {
	root := doc.Whole().Root()
	if !doc.EndsWhole() || root.Get("apiVersion").Str() != "v1" || !root.Get("items").Exists() || !strings.HasPrefix("Lis", root.Get("kind").Str()) {
		return nil
	}
	at := root.Key("items").Span()
	if items := doc.ListItems(); len(items) > 0 {
		at = items[len(items)-1].Span()
		at = at.Source.Span(at.Start, at.Start+1)
	}
	return diag.List{code.InvalidCluster.Error(at, `this list breaks off here: the line "kind: List" that ends it is missing`).WithHelp(dumpAgain)}
}

// misspeltKind reports an object that would be left out of a cluster for a slip, as in one that is written by hand.
func misspeltKind(o *manifest.Object) diag.List {
	meant, isSlip := o.MeantKind()
	if !isSlip {
		return nil
	}
	return diag.List{code.InvalidCluster.Error(cmp.Or(o.Node.Get("kind").Span(), o.NameSpan()), "Kubernetes has no kind %s, so no cluster has this object", spell.Quote(o.Kind)).
		WithHelp(`write "kind: %s"`, meant)}
}

// emptyInputs reports each file that was named, and holds nothing that a plan reads.
func (r *Reader) emptyInputs(project *driver.Project) (found diag.List) {
	useful := map[*diag.Source]bool{}
	for _, source := range r.sources.All(project) {
		useful[source] = true
	}
	for _, f := range project.Files {
		if !f.InFolder && !f.IsBuilt() && f.IsManifest() && !useful[f.Source] {
			found.Add(code.InvalidCluster.Error(f.Source.Span(0, 0), "there is no Kubernetes object in this file").WithHelp(dumpAgain))
		}
	}
	return found
}

// stamp is the uid of an object from a cluster.
type stamp struct {
	identity
	group, uid string
	at         diag.Span
}

func stampOf(o *manifest.Object) *stamp {
	return &stamp{identity{o.Namespace, o.Kind, o.Name}, o.Group(), o.Node.Get("metadata", "uid").Str(), o.NameSpan()}
}

// mixedClusters reports the first object that the dumps hold twice, with two uids.
func mixedClusters(stamps []*stamp) diag.List {
	type key struct {
		identity
		group string
	}
	if !mayRepeat(stamps, func(s *stamp) key { return key{s.identity, s.group} }) {
		return nil
	}
	first := make(map[key]int, len(stamps))
	for i, s := range stamps {
		j, twice := first[key{s.identity, s.group}]
		if !twice {
			first[key{s.identity, s.group}] = i
		} else if stamps[j].uid != s.uid {
			return diag.List{code.InvalidCluster.Error(s.at, "%s/%s is given twice with different uids, so the dumps are of two clusters, or of two times", s.kind, s.name).
				WithRelated(stamps[j].at, "the other one").WithHelp(dumpAgain)}
		}
	}
	return nil
}

// mayRepeat is false if no two items have one key. It keeps only hashes, which take far less memory than a map of the keys.
func mayRepeat[T any, K comparable](items []T, key func(T) K) bool {
	seed := maphash.MakeSeed()
	hashes := xslices.Map(items, func(item T) uint64 { return maphash.Comparable(seed, key(item)) })
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) < len(items)
}

func missingNode(w *ir.Workload) diag.Diagnostic {
	return code.InvalidNodes.Warning(w.At, "%s runs on %s, which is not among the nodes, so it is left out", w, w.NodeName).
		WithHelp("give the nodes of the same cluster, or remove its nodeName to have it placed")
}

// missingNodes makes one finding of the pods whose nodes are not given.
func missingNodes(pods []*workload) diag.List {
	if len(pods) == 0 {
		return nil
	}
	d := missingNode(pods[0].Workload)
	if nodes := xslices.Unique(xslices.Map(pods[1:], func(pod *workload) string { return pod.NodeName })); len(nodes) > 0 {
		d.Message += ", like " + spell.Count(len(pods)-1, "other pod") + " on " + spell.List(nodes, "and")
	}
	return diag.List{d}
}

// withoutPods returns the workloads of a cluster that should have pods, and of which neither it nor the manifests hold any.
func withoutPods(live, manifests []*workload) []*workload {
	if !slices.ContainsFunc(live, func(w *workload) bool { return !w.Kind.Bare }) {
		return nil
	}
	existing := slices.Concat(live, manifests)
	owners, hasPods := newOwners(existing), map[identity]bool{}
	controllers := xslices.Filter(live, func(w *workload) bool { return !w.Kind.Bare })
	claimants := newClaimants(controllers, owners)
	for _, w := range existing {
		if !w.Kind.Bare {
			continue
		}
		for _, id := range owners.chain(w) {
			hasPods[id] = true
		}
		if owner := claimants.of(w); owner != nil {
			hasPods[owner.identity()] = true
		}
	}
	return xslices.Filter(latest(controllers), func(w *workload) bool {
		isMade := slices.ContainsFunc(owners.chain(w), func(id identity) bool { return owners.controllers[id] != nil && id.kind != "CronJob" })
		return !hasPods[w.identity()] && !isMade && !w.hasNoPods && !w.finished && !w.suspended && w.Replicas > 0 && w.Kind.Name != "CronJob" && (!w.fetched || !w.isPartlyKnown())
	})
}

func notePodless(workloads []*workload) diag.List {
	if len(workloads) == 0 {
		return nil
	}
	return diag.List{code.NotModelled.Note(workloads[0].At, "the cluster's objects hold no pod of %s, so the plan chooses where those run",
		spell.List(xslices.Map(workloads, (*workload).String), "and")).WithHelp(dumpAgain)}
}

func noteLeftOut(pending []*workload) diag.List {
	pending = xslices.Filter(pending, func(pod *workload) bool { return pod.madeFrom == nil })
	if len(pending) == 0 {
		return nil
	}
	return diag.List{code.NotModelled.Note(pending[0].At, "the plan leaves out %s of other workloads, which may take any room that comes free: %s",
		spell.Count(len(pending), "Pending pod"), spell.List(xslices.Map(pending, func(pod *workload) string { return pod.Name }), "and")).
		WithHelp("to plan them, name no manifests")}
}

// foldDoubts makes one note of those about running pods, which bear only on a loss or a drain.
func foldDoubts(doubts diag.List) diag.List {
	if len(doubts) > 1 {
		doubts[0].Message += " (and " + spell.Count(len(doubts)-1, "like doubt") + " about running pods)"
	}
	return doubts[:min(len(doubts), 1)]
}

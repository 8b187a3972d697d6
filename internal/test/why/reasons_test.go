package why_test

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// inOrder is the filters as the scheduler runs them. It stops at the first that fails, and words that so.
var inOrder = []struct {
	filter solver.FilterName
	words  *regexp.Regexp
}{
	{solver.ByCordon, regexp.MustCompile(`were unschedulable`)},
	{solver.ByTaint, regexp.MustCompile(`untolerated taint`)},
	{solver.ByNodeAffinity, regexp.MustCompile(`Pod's node affinity|\[NodeAffinity\]`)},
	{solver.ByHostPort, regexp.MustCompile(`free ports`)},
	{solver.ByResources, regexp.MustCompile(`Insufficient|Too many pods`)},
	{solver.ByVolume, regexp.MustCompile(`(?i)volume`)},
	{solver.BySpread, regexp.MustCompile(`topology spread`)},
	{solver.ByPodAffinity, regexp.MustCompile(`pod affinity rules`)},
	{solver.ByPodAntiAffinity, regexp.MustCompile(`anti-affinity rules`)},
}

// pinned stands for the resource with which the test keeps a pod from all nodes but one.
const pinned = "sclc.test"

var clause = regexp.MustCompile(`(?:: |, )(\d+) ([^,]*)`)

// counted returns how many nodes a message of the scheduler counts for each filter, or for each resource.
func counted(message string) map[string]int {
	counts := map[string]int{}
	for _, m := range clause.FindAllStringSubmatch(message, -1) {
		what := m[2]
		for _, f := range inOrder {
			if f.words.MatchString(m[2]) {
				what = string(f.filter)
				break
			}
		}
		if what == string(solver.ByResources) {
			what, _, _ = strings.Cut(strings.TrimSuffix(m[2][strings.LastIndexByte(m[2], ' ')+1:], "."), "/")
		}
		n, _ := strconv.Atoi(m[1])
		counts[what] += n
	}
	return counts
}

// foretold is what counted should give, if only one node is on offer, or with "" all.
func foretold(pod plan.Explained, nodes []solver.Node, offered string) map[string]int {
	counts := map[string]int{}
	for i, n := range nodes {
		reasons := slices.Clone(pod.Reasons[i])
		if offered != "" && n.Name != offered {
			reasons = append(reasons, solver.Reason{Cause: &solver.Cause{Filter: solver.ByResources, Resource: pinned}})
		}
		if pod.TiedTo != "" && n.Name != pod.TiedTo { // no other filter is run there
			reasons = slices.DeleteFunc(reasons, func(r solver.Reason) bool { return r.Filter != solver.ByNodeAffinity })
		}
		for _, f := range inOrder {
			first := slices.DeleteFunc(slices.Clone(reasons), func(r solver.Reason) bool { return r.Filter != f.filter })
			if len(first) == 0 {
				continue
			}
			if f.filter != solver.ByResources {
				counts[string(f.filter)]++
				break
			}
			for _, r := range first {
				counts[string(r.Resource)]++
			}
			break
		}
	}
	return counts
}

// compare offers the scheduler all the nodes, and then each alone.
func (l *live) compare(pod *corev1.Pod, judged plan.Explained, nodes []solver.Node) {
	l.tally[map[bool]string{true: "pods that fit", false: "pods with no node"}[judged.Fits()]]++
	if !judged.Fits() && len(judged.Fixes) == 0 {
		l.tally["pods with no node and no fix"]++
	}
	l.compareOn(pod, judged, nodes, "", judged.Fits())
	for i, n := range nodes {
		l.tally["nodes offered alone"]++
		l.compareOn(pod, judged, nodes, n.Name, len(judged.Reasons[i]) == 0)
		for _, r := range judged.Reasons[i] {
			l.tally["reasons: "+string(r.Filter)]++
		}
	}
}

func (l *live) compareOn(pod *corev1.Pod, judged plan.Explained, nodes []solver.Node, offered string, fits bool) {
	answer := l.ask(pod, offered)
	message, _, _ := strings.Cut(answer.Reason, ". ") // the rest is about preemption
	got, want := counted(message), foretold(judged, nodes, offered)
	isRight := answer.Bound() == fits
	if !answer.Bound() && len(got) == 0 { // a claim has stopped it before any node was looked at
		isRight = strings.Contains(strings.ToLower(message), "persistentvolumeclaim") && !slices.ContainsFunc(judged.Reasons, func(all []solver.Reason) bool {
			return !slices.ContainsFunc(all, func(r solver.Reason) bool { return r.Filter == solver.ByVolume })
		})
	} else if !answer.Bound() {
		l.tally["messages compared count by count"]++
		isRight = isRight && maps.Equal(got, want)
	}
	if !isRight {
		l.t.Errorf("seed %d: %s on %q: why foretells %v, and the scheduler says %q %s", l.seed, pod.Name, offered, want, answer.Node, message)
	}
}

package picture_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/base/xslices"
)

// drawing is the data of a page, read as its scripts read it.
type drawing struct {
	Zones []struct {
		Groups []struct {
			Nodes []int
			Mixed bool
		}
	}
	Nodes []struct {
		Name        string
		Spare       bool
		Allocatable map[string]int64
	}
	Workloads []struct {
		Name, Kind string
		Applied    bool
		Batches    []struct {
			Planned bool
			CPU     int64
			Nodes   []int
			Names   []string
		}
	}
	Losses []drawnLoss

	pods []drawnPod
}

type drawnLoss struct {
	Noun, Domain    string
	Nodes, Pods, To []int
	Why             map[int]string
}

type drawnPod struct {
	workload, node int
	name           string
	planned        bool
	cpu            int64
}

func drawingOf(t *testing.T, page string) (d drawing) {
	t.Helper()
	_, data, _ := strings.Cut(page, `<script id="cluster" type="application/json">`)
	data, _, _ = strings.Cut(data, "</script>")
	must(t, json.Unmarshal([]byte(data), &d))
	for i, w := range d.Workloads {
		for _, b := range w.Batches {
			for n, node := range b.Nodes {
				p := drawnPod{workload: i, node: node, planned: b.Planned, cpu: b.CPU}
				if b.Names != nil {
					p.name = b.Names[n]
				}
				d.pods = append(d.pods, p)
			}
		}
	}
	return d
}

func (d drawing) nodeName(node int) string {
	if node < 0 {
		return "none"
	}
	return d.Nodes[node].Name
}

// seats lists the pods that pass a test, as "web on n1", sorted.
func (d drawing) seats(keep func(drawnPod) bool) []string {
	return slices.Sorted(slices.Values(xslices.Map(xslices.Filter(d.pods, keep), func(p drawnPod) string {
		return d.Workloads[p.workload].Name + " on " + d.nodeName(p.node)
	})))
}

// answer is the same plan as JSON.
type answer struct {
	Placements  []struct{ Name, Node string }
	Diagnostics []struct{ Code, Message string }
}

func (s scene) answer(t *testing.T) (a answer) {
	t.Helper()
	text, _ := s.plan(t, "json")
	must(t, json.Unmarshal([]byte(text), &a))
	return a
}

func equal[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestEveryPodIsDrawnOnce(t *testing.T) {
	for name, s := range map[string]scene{"shop": shop(), "fleet": fleet(t, 30, 8), "pooled": pooled(t, 4)} {
		d := drawingOf(t, s.page(t))
		var placed, running, drawn []string
		for _, p := range s.answer(t).Placements {
			placed = append(placed, p.Name+" on "+p.Node)
		}
		equal(t, name+": the pods of the manifests", d.seats(func(p drawnPod) bool { return d.Workloads[p.workload].Applied }), slices.Sorted(slices.Values(placed))...)

		for _, m := range regexp.MustCompile(`(?s)kind: Pod\n.*?name: ([\w-]+).*?nodeName: "?([\w-]+)`).FindAllStringSubmatch(s.read(t, "cluster.yaml"), -1) {
			running = append(running, m[1]+" on "+m[2])
		}
		for _, p := range xslices.Filter(d.pods, func(p drawnPod) bool { return !p.planned }) {
			drawn = append(drawn, p.name+" on "+d.nodeName(p.node))
		}
		equal(t, name+": the pods that run", slices.Sorted(slices.Values(drawn)), slices.Sorted(slices.Values(running))...)
		if len(placed) == 0 || len(d.pods) != len(placed)+len(running) {
			t.Errorf("%s: %d pods are drawn, of %d placed and %d running", name, len(d.pods), len(placed), len(running))
		}
	}
}

// The findings word the first loss that costs a workload replicas, and list the others.
func TestMovesAgreeWithTheFindings(t *testing.T) {
	wording := regexp.MustCompile(`^the loss of (\S+) leaves (\S+) with (\d+) of its (\d+) replicas[^:]*: (.*?)(?:\. The loss of (.*) costs replicas too)?$`)
	for _, noun := range []string{"zone", "node"} {
		s := shop("--lose", noun)
		d := drawingOf(t, s.page(t))
		drawn := map[string]string{} // by domain and workload
		for _, l := range xslices.Filter(d.Losses, func(l drawnLoss) bool { return l.Noun == noun }) {
			for w, down := range d.checkMoves(t, l) {
				all := len(d.seats(func(p drawnPod) bool { return p.workload == w }))
				drawn[l.Domain+" "+d.Workloads[w].Kind+"/"+d.Workloads[w].Name] = fmt.Sprintf("%d of %d: %s", all-down, all, l.Why[w])
			}
		}
		var told []string
		for _, f := range s.answer(t).Diagnostics {
			if f.Code != "lost-replicas" {
				continue
			}
			m := wording.FindStringSubmatch(f.Message)
			if m == nil {
				t.Fatalf("cannot read %q", f.Message)
			}
			if got, want := drawn[m[1]+" "+m[2]], m[3]+" of "+m[4]+": "+m[5]; got != want {
				t.Errorf("the loss of %s leaves %s with %q, want %q", m[1], m[2], got, want)
			}
			for _, domain := range regexp.MustCompile(noun+`-\w+`).FindAllString(m[1]+" "+m[6], -1) {
				told = append(told, domain+" "+m[2])
			}
		}
		if len(told) == 0 {
			t.Errorf("the loss of no %s costs a replica", noun)
		}
		equal(t, "the losses that cost replicas", slices.Sorted(maps.Keys(drawn)), slices.Sorted(slices.Values(told))...)
	}
}

// checkMoves sees that each lost pod has a move, to a node that is left and has the CPU. It counts by workload those with none.
func (d drawing) checkMoves(t *testing.T, l drawnLoss) map[int]int {
	var lost []int
	down, cpu := map[int]int{}, map[int]int64{}
	for i, p := range d.pods {
		if cpu[p.node] += p.cpu; slices.Contains(l.Nodes, p.node) {
			lost = append(lost, i)
		}
	}
	equal(t, "the pods of "+l.Domain, slices.Sorted(slices.Values(l.Pods)), lost...)
	for i, to := range l.To {
		p := d.pods[l.Pods[i]]
		if cpu[to] += p.cpu; to < 0 {
			down[p.workload]++
		} else if slices.Contains(l.Nodes, to) || cpu[to] > d.Nodes[to].Allocatable["cpu"] {
			t.Errorf("after the loss of %s a pod goes to %s, which is lost or full", l.Domain, d.nodeName(to))
		}
	}
	return down
}

func TestLossesAreTheSameUnasked(t *testing.T) {
	moves := func(s scene) (all []string) {
		d := drawingOf(t, s.page(t))
		for _, l := range d.Losses {
			for i, pod := range l.Pods {
				p := d.pods[pod]
				all = append(all, fmt.Sprintln(l.Domain, d.Workloads[p.workload].Name, d.nodeName(p.node), l.To[i] >= 0, l.Why[p.workload]))
			}
		}
		return slices.Sorted(slices.Values(all))
	}
	unasked := moves(shop())
	equal(t, "moves", unasked, moves(shop("--lose", "zone", "--lose", "node"))...)
	if len(unasked) != 2*25 {
		t.Errorf("25 pods, each lost with its zone and with its node, make %d moves", len(unasked))
	}
}

func TestOnlyTheUsedNodesOfAPoolCount(t *testing.T) {
	s := pooled(t, 150) // for which the pool offers some hundreds of nodes
	d := drawingOf(t, s.page(t))
	var used, standing, lost []string
	for _, p := range s.answer(t).Placements {
		used = append(used, p.Node)
	}
	for i, n := range d.Nodes {
		if !n.Spare {
			standing = append(standing, n.Name)
		} else if !slices.ContainsFunc(d.Losses, func(l drawnLoss) bool { return slices.Contains(l.To, i) }) {
			t.Errorf("%s is drawn, though no pod ever goes there", n.Name)
		}
	}
	for _, l := range xslices.Filter(d.Losses, func(l drawnLoss) bool { return l.Noun == "node" }) {
		lost = append(lost, l.Domain)
	}
	equal(t, "nodes", xslices.SortedUnique(standing), xslices.SortedUnique(used)...)
	equal(t, "losses", lost, standing...)
}

func TestVictimsOfPreemption(t *testing.T) {
	const urgent = "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}\n"
	d := drawingOf(t, staged(t, urgent+deployment("web", 1, "2", "priorityClassName: urgent"),
		nodeText("n1", "a", "cpu: 2, memory: 4Gi", "")+nodeText("n2", "a", "cpu: 1, memory: 4Gi", "")+replica("batch", 0, "n1", "1")+replica("batch", 1, "n1", "1")).page(t))
	equal(t, "planned", d.seats(func(p drawnPod) bool { return p.planned }), "batch on n2", "web on n1")
	equal(t, "the others", d.seats(func(p drawnPod) bool { return !p.planned }), "batch on none")
}

func TestAZoneHasFewGroupsHoweverItsNodesDiffer(t *testing.T) {
	var nodes strings.Builder
	for i := range 30 {
		nodes.WriteString(nodeText(fmt.Sprint("n", i), "a", "cpu: 2, memory: 4Gi", fmt.Sprintf("taints: [{key: team-%d, effect: PreferNoSchedule}]", max(i, 9))))
	}
	var sizes []string
	for _, g := range drawingOf(t, staged(t, deployment("web", 1, "1", ""), nodes.String()).page(t)).Zones[0].Groups {
		sizes = append(sizes, fmt.Sprint(len(g.Nodes), g.Mixed))
	}
	equal(t, "groups", sizes, slices.Concat([]string{"10 false"}, slices.Repeat([]string{"1 false"}, 6), []string{"14 true"})...)
}

func TestExitsAsTextDoesAndRepeats(t *testing.T) {
	for name, c := range map[string]struct {
		scene
		exit int
		says string
	}{
		"fits":       {shop("--lose", "zone"), 0, "<h1>fits: 18 pods on 9 nodes, beside 7 already running</h1>"},
		"strict":     {shop("--lose", "zone", "--strict"), 1, `<header id="verdict" class="error">`},
		"impossible": {crowded(t), 1, "<h1>impossible</h1>"},
		"bad YAML":   {staged(t, "kind: [", nodeText("n1", "a", "", "")), 1, "app.yaml:1:"},
		"no nodes":   {staged(t, deployment("web", 1, "1", ""), replica("old", 0, "n1", "1")), 1, "invalid-cluster"},
		"unasked":    {shop("--lose", "zone"), 0, "The loss of a node gets findings, and new nodes from a NodePool, only with --lose node."},
		"too many":   {fleet(t, 101, 2), 0, "With more than 100 nodes, the loss of each is tried only with --lose node."},
		"no time":    {shop("--timeout", "1ns"), 0, "The time ran out before the loss of 3 zones was tried"},
	} {
		page, exit := c.plan(t, "html")
		if _, textExit := c.plan(t, "text"); exit != c.exit || textExit != c.exit {
			t.Errorf("%s: html exits with %d and text with %d, want %d", name, exit, textExit, c.exit)
		}
		if !strings.HasPrefix(page, "<!DOCTYPE html>") || !strings.HasSuffix(strings.TrimSpace(page), "</html>") || !strings.Contains(page, c.says) {
			t.Errorf("%s: this is no page with %q:\n%s", name, c.says, page)
		}
		if page != c.page(t) {
			t.Errorf("%s: a second run gives another page", name)
		}
	}
}

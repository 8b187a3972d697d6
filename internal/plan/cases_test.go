package plan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

// wantedAnswer is what a case must print. The zero value of a field asks nothing.
type wantedAnswer struct {
	verdict string
	finding string   // a severity and a code
	names   []string // patterns that the message of that finding must all match
	without []string // severities and codes that no finding may have
}

var noAlarm = []string{"warning", "error"}

func (w wantedAnswer) check(t *testing.T, a planAnswer) {
	t.Helper()
	if w.verdict != "" && a.Verdict != w.verdict {
		t.Errorf("want %s, got %s", w.verdict, a)
	}
	severity, code, _ := strings.Cut(w.finding, " ")
	if w.finding != "" && !slices.ContainsFunc(a.findings(severity, code), func(d planFinding) bool {
		return !slices.ContainsFunc(w.names, func(pattern string) bool { return !regexp.MustCompile(pattern).MatchString(d.Message) })
	}) {
		t.Errorf("want a finding %q that names %q, got %s", w.finding, w.names, a)
	}
	for _, word := range w.without {
		if a.has(word, "") || a.has("", word) {
			t.Errorf("want no %s, got %s", word, a)
		}
	}
}

// eachCase runs a test in each folder of a group, and fails unless the table has just those folders.
func eachCase[Case any](t *testing.T, group string, table map[string]Case, test func(t *testing.T, dir string, c Case)) {
	root := filepath.Join(testenv.Data(t), "cases", group)
	folders, err := os.ReadDir(root)
	if err != nil || len(folders) != len(table) {
		t.Errorf("%d folders for %d cases: %v", len(folders), len(table), err)
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			c, known := table[folder.Name()]
			if !known {
				t.Fatal("nothing is expected of this case")
			}
			test(t, filepath.Join(root, folder.Name()), c)
		})
	}
}

func hasFile(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func TestPlanCases(t *testing.T) {
	type planCase struct {
		wantedAnswer
		flags string
		pods  int                                  // each needs a node of its own, so just that many nodes are enough
		more  func(t *testing.T, ask askWithFlags) // what else must hold
	}
	fits := func(pods int) planCase {
		return planCase{wantedAnswer: wantedAnswer{verdict: "fits", without: noAlarm}, more: func(t *testing.T, ask askWithFlags) {
			if a := ask(""); len(a.Placements) != pods {
				t.Errorf("want %d placements, got %s", pods, a)
			}
		}}
	}
	impossible := func(pods int, names ...string) planCase {
		return planCase{wantedAnswer: wantedAnswer{verdict: "impossible", finding: "error does-not-fit", names: names}, pods: pods}
	}
	notModelled := func(name string) planCase {
		return planCase{wantedAnswer: wantedAnswer{finding: "note not-modelled", names: []string{name}}}
	}
	also := func(c planCase, flags string, w wantedAnswer) planCase {
		c.more = func(t *testing.T, ask askWithFlags) { w.check(t, ask(flags)) }
		return c
	}
	gated := wantedAnswer{finding: "warning", names: []string{"Gt", "gate"}, without: []string{"error"}}
	eachCase(t, "plan", map[string]planCase{
		"default-tolerations": fits(1),
		"job-index":           fits(3),
		"job-no-completions":  fits(0),
		"job-suspended":       fits(0),
		"pod-limit-zero":      fits(1),
		"runtime-toleration":  fits(1),
		"sts-partner":         fits(3),
		"sts-same-index":      fits(4),
		"crd-rayjob":          fits(2),
		"terminating": {wantedAnswer: wantedAnswer{verdict: "fits", without: noAlarm}, more: func(t *testing.T, ask askWithFlags) {
			if a := ask(""); !slices.Equal(a.nodesOf("new"), []string{"n1"}) {
				t.Errorf("want the new pod on n1, got %s", a)
			}
		}},

		"pod-limit-hugepages": impossible(0, "hugepages-2Mi"),
		"resize":              impossible(0, "cpu"),
		"sts-apart":           impossible(0, "backup", "db"),
		"hpa":                 impossible(5, "of 5"),
		"crd-jobset":          impossible(8),
		"crd-ray":             impossible(9),
		"crd-argo-ref":        also(impossible(5), "", wantedAnswer{finding: "warning no-revision", names: []string{"Rollout"}}),
		"crd-knative":         also(impossible(5), "", wantedAnswer{finding: "note needs-feature-flag", names: []string{"Knative"}}),

		"claim":          notModelled("(?i)claim"),
		"gates":          notModelled("gate"),
		"scheduler-name": notModelled("elsewhere"),

		"first-toleration": {flags: "--lose node", wantedAnswer: wantedAnswer{verdict: "fits", without: []string{"lost-replicas"}}},
		"toleration-gt": {wantedAnswer: gated, more: func(t *testing.T, ask askWithFlags) {
			gated.check(t, ask("--kube-version 1.35"))
			wantedAnswer{finding: "error", names: []string{"Gt"}}.check(t, ask("--kube-version 1.34"))
		}},
	}, func(t *testing.T, dir string, c planCase) {
		inputs, nodes := "app.yaml ", "--zones 1 --per-zone 3 "
		if hasFile(dir, "SCFile") {
			inputs = "SCFile " + inputs
		}
		if hasFile(dir, "nodes.yaml") {
			nodes = "--nodes nodes.yaml "
		}
		ask := func(flags string) planAnswer { return askPlan(t, dir, strings.Fields(inputs+nodes+flags)...) }
		if c.check(t, ask(c.flags)); c.more != nil {
			c.more(t, ask)
		}
		if c.pods > 0 {
			a := askPlan(t, dir, strings.Fields(fmt.Sprint(inputs, "--zones 1 --per-zone ", c.pods))...)
			if a.Verdict != "fits" || len(a.Placements) != c.pods {
				t.Errorf("want %d pods on as many nodes, got %s", c.pods, a)
			}
		}
	})
}

type askWithFlags func(flags string) planAnswer

func TestLiveCases(t *testing.T) {
	type question struct {
		args string
		wantedAnswer
		nodes []string // of the replicas of till
	}
	running := []string{"a1", "b1", "c1"}
	eachCase(t, "live", map[string][]question{
		"running": {
			{"workloads.yaml --nodes nodes.yaml", wantedAnswer{verdict: "fits", without: []string{"does-not-fit"}}, running},
			{
				"new.SCFile app.yaml --cluster workloads.yaml --cluster nodes.yaml",
				wantedAnswer{verdict: "fits", finding: "error stuck-rollout", names: []string{"till"}}, running,
			},
		},
		"pending-volumes": {
			{"workloads.yaml --nodes nodes.yaml", wantedAnswer{verdict: "impossible", finding: "error does-not-fit", names: []string{"ledger", "volume"}}, nil},
		},
		"zone-volumes": {
			{
				"app.yaml --cluster volumes.yaml --cluster nodes.yaml --lose zone",
				wantedAnswer{verdict: "fits", finding: "warning outage", names: []string{"ledger", "z-a"}}, nil,
			},
			{"good.SCFile app.yaml --nodes nodes.yaml --lose zone", wantedAnswer{verdict: "fits", without: noAlarm}, nil},
		},
	}, func(t *testing.T, dir string, questions []question) {
		for _, q := range questions {
			a := askPlan(t, dir, strings.Fields(q.args)...)
			if q.check(t, a); !slices.Equal(a.nodesOf("till"), q.nodes) {
				t.Errorf("%s: want till on %v, got %s", q.args, q.nodes, a)
			}
		}
	})
}

func TestReportCases(t *testing.T) {
	cause := func(verdict, finding string, names ...string) wantedAnswer {
		return wantedAnswer{verdict: verdict, finding: finding, names: names}
	}
	const noFit, stuck = "error does-not-fit", "error stuck-rollout"
	eachCase(t, "reports", map[string]wantedAnswer{
		"daemonset-full-node":  cause("impossible", noFit, "log-tail", "cheap-1", "cpu"),
		"hook-no-toleration":   cause("impossible", noFit, "results-tidy", "taint", "team"),
		"host-network-port":    cause("fits", stuck, "scraper", "port", "9410"),
		"no-default-class":     cause("impossible", noFit, "pager", "default StorageClass"),
		"nodepool-lacks-label": cause("impossible", noFit, "cruncher", "purpose", "NodePool"),
		"old-pods-repel":       cause("fits", stuck, "greeter", "old", "anti-affinity"),
		"retired-toleration":   cause("impossible", noFit, "net-keeper", "taint", "node-role.kubernetes.io/control-plane"),
		"rwo-rolling":          cause("fits", "warning stuck-rollout", "importer-work", "ReadWriteOnce"),
		"soft-made-hard":       cause("impossible", noFit, "binder", "anti-affinity|a node of its own"),
		"volume-wrong-zone":    cause("fits", "warning scheduler-dead-end", "builds", "Immediate"),
		"windows-nodes":        cause("fits", "warning mixed-os", "tracer", "(?i)windows"),
		"budget-one-replica":   cause("fits", "error stuck-drain", "worker-", "budget invoices"),
		"hpa-beyond-nodes":     cause("fits", "warning cannot-scale", "hooks", "only 9", "cpu"),
	}, func(t *testing.T, dir string, want wantedAnswer) {
		about, err := os.ReadFile(filepath.Join(dir, "about.txt"))
		words := strings.Fields(string(about))
		if len(words) == 0 {
			t.Fatalf("about.txt asks no question: %v", err)
		}
		flags, question := []string{"--cluster", "cluster.yaml"}, words[len(words)-1]
		switch question {
		case "change":
			flags = append(flags, "--before", "before.yaml")
		case "drain", "scale":
			flags = append(flags, "--"+question)
		}
		wantedAnswer{verdict: "fits", without: noAlarm}.check(t, askPlan(t, dir, append(flags, "fixed.yaml")...))
		want.check(t, askPlan(t, dir, append(flags, "faulty.yaml")...))
	})
}

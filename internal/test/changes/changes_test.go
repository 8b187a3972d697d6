// Package changes_test holds `sclc plan --cluster` to a real control plane. It builds random clusters, asks about
// random changes to them, and then applies each: what plan calls impossible or stuck must hang, and what it passes
// with no warning must finish. It does the same for `--drain`, with kubectl drain.
//
// A seed settles the cluster and its changes, but not the scheduler's choice among equal nodes. For a long run:
//
//	go test ./internal/test/changes -v -timeout 0 -seed 1000 -clusters 200 -drains 200
package changes_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first cluster")
	clusters  = flag.Uint64("clusters", 4, "how many clusters to build, each with the next seed")
	keepAll   = flag.String("keep", "", "keep every dump and change in this `folder`, not only those of a failure")
)

const changesPerCluster = 5

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type outcome string

const (
	finishes outcome = "finishes"
	hangs    outcome = "hangs"
	// The quota controller can lose a race with admission and let a pod too many in, and a step may stay owed.
	provesNothing outcome = "proves nothing"
)

type result struct {
	claim   claim
	outcome outcome
}

func startCluster(t *testing.T) *testcluster.Cluster {
	c := testcluster.Get(t)
	c.StartControllers("disruption", "resourcequota", "persistentvolume-binder", "pvc-protection", "pv-protection", "garbagecollector")
	return c
}

func TestPlanForetellsWhatAChangeDoes(t *testing.T) {
	programs := findPrograms(t)
	c := startCluster(t)
	tally := map[result]int{}
	for seed := *firstSeed; seed < *firstSeed+*clusters; seed++ {
		t.Logf("seed %d", seed)
		l := &live{t: t, Cluster: c, programs: programs, timing: dice{rand.New(rand.NewPCG(seed, 0))}}
		w := newWorld(seed)
		l.build(w)
		for step := range changesPerCluster {
			if l.drift(w); l.restless { // no dump of it would hold
				break
			}
			tally[l.try(w.change(), fmt.Sprintf("seed-%d-change-%d", seed, step))]++
		}
		l.clear(w)
	}
	report(t, tally, "change")
}

func report(t *testing.T, tally map[result]int, noun string) {
	for _, said := range []claim{passes, warns, refuses, fails} {
		t.Logf("plan %s: %d finish, %d hang, %d prove nothing",
			said, tally[result{said, finishes}], tally[result{said, hangs}], tally[result{said, provesNothing}])
	}
	if tally[result{passes, finishes}] == 0 || tally[result{refuses, hangs}] == 0 {
		t.Errorf("the run needs a %s that plan passes and that finishes, and one that it refuses and that hangs", noun)
	}
}

// try asks plan about a change, applies it, and compares the two.
func (l *live) try(c change, name string) result {
	t := l.t
	dump, manifests := l.dump(), marshal(t, c.objects...)
	files := map[string][]byte{"dump.yaml": dump, "change.yaml": manifests}
	answer := l.ask(files, "change.yaml", "--cluster", "dump.yaml")
	l.apply(manifests)
	after, unsound := l.settle()

	got := result{answer.claim(), finishes}
	for _, w := range c.workloads {
		if !after.finished(w.name) || l.restless {
			got.outcome = hangs
		}
	}
	if i := slices.IndexFunc(c.workloads, answer.dooms); i >= 0 && got.outcome == finishes && got.claim != refuses {
		w := c.workloads[i]
		l.runKubectl(nil, "rollout", "restart", string(w.kind), w.name, "-n", w.namespace)
		c.about, got.claim = c.about+", and then a restart of "+w.name, refuses
		if after, unsound = l.settle(); !after.finished(w.name) {
			got.outcome = hangs
		}
	}
	if unsound {
		got.outcome = provesNothing
	}
	l.conclude(name, c.about, got, fmt.Sprintf("%s\nAfterwards:\n%s%s", answer, after, l.refusals(after)), files)
	return got
}

// conclude fails the test if plan was wrong, and then keeps the files.
func (l *live) conclude(name, about string, got result, story string, files map[string][]byte) {
	t, summary := l.t, fmt.Sprintf("%s: %s: plan %s, and it %s", name, about, got.claim, got.outcome)
	t.Log(summary)
	wrong := got == result{passes, hangs} || got == result{refuses, finishes} || got.claim == fails
	if !wrong && *keepAll == "" {
		return
	}
	folder := filepath.Join(*keepAll, name)
	if *keepAll == "" {
		var err error
		folder, err = os.MkdirTemp("", "sclc-"+name+"-")
		must(t, err)
	}
	must(t, os.MkdirAll(folder, 0o700))
	files["about.txt"] = []byte(summary + "\n\n" + story)
	if writeFiles(t, folder, files); wrong {
		t.Errorf("%s\nThe files are in %s", files["about.txt"], folder)
	}
}

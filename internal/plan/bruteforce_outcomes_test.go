package plan_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

var bruteChanges = flag.Uint64("changes", 6, "how many changes of each outcome to put before the brute force; -artifacts keeps their files")

// bruteOutcome is a kind of case. Most random changes are easy, so cases are drawn until one is of the kind.
type bruteOutcome struct {
	name   string
	topics bruteTopics
	occurs func(*bruteChange) bool
}

func (o bruteOutcome) draw(t *testing.T, seed uint64) *bruteChange {
	dice := &smallCase{Rand: rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(o.name)))))}
	for range 20_000 {
		if c := newBruteChange(dice, o.topics); o.occurs(c) {
			return c
		}
	}
	t.Fatal("no case has this outcome")
	return nil
}

func (c *bruteChange) finishes() bool   { return c.after.canFinish(c.start) }
func (c *bruteChange) impossible() bool { return !c.fits(c.after) }
func (c *bruteChange) updated() bool    { return c.after.workloads[0].revision() > 0 }
func (c *bruteChange) rollsOut() bool   { return c.updated() && c.finishes() }
func (c *bruteChange) stuck() bool      { return c.updated() && !c.finishes() && !c.impossible() }
func (c *bruteChange) chancy() bool     { return c.rollsOut() && c.after.canHang(c.start) }

func scalesBy(sign int) func(*bruteChange) bool {
	return func(c *bruteChange) bool {
		return sign*(c.after.workloads[0].replicas-c.before.workloads[0].replicas) > 0
	}
}

// decidedBy is true of a case in which an edit would change whether some run finishes.
func decidedBy(edit func(*bruteCluster)) func(*bruteChange) bool {
	return func(c *bruteChange) bool { return c.finishes() != c.after.edited(edit).canFinish(c.start) }
}

func (c *bruteChange) othersDecide() bool {
	return c.finishes() != c.after.canFinish(c.start.without(c.start.of(noOwner)...))
}

func (c *bruteChange) terminatingDecides() bool {
	return c.finishes() != c.after.canFinish(c.after.later(c.start))
}

func boundDisksDecide(key string) func(*bruteChange) bool {
	return func(c *bruteChange) bool {
		unbound := c.start
		clear(unbound.disks[:])
		return c.after.storage.key == key && !c.finishes() && c.after.canFinish(unbound)
	}
}

func outageIs(running, possible, avoidable bool) func(*bruteChange) bool {
	return func(c *bruteChange) bool {
		return c.lose.needed[0] > 0 && c.after.done(c.start, 0) == running && c.lose.canEnd(0, true) == possible && c.lose.canEnd(0, false) == avoidable
	}
}

func returnIs(short bool) func(*bruteChange) bool {
	return func(c *bruteChange) bool { return c.after.finished(c.start) && c.lose.leavesShort() == short }
}

func bruteOutcomes() []bruteOutcome {
	var (
		updates   = bruteTopics{updates: true}
		volumes   = bruteTopics{updates: true, volumes: true}
		admission = bruteTopics{updates: true, admission: true}
		priority  = bruteTopics{updates: true, priority: true}
		all       = bruteTopics{updates: true, volumes: true, admission: true, priority: true}
		loss      = bruteTopics{loss: true}
		diskLoss  = bruteTopics{loss: true, volumes: true}
	)
	outcomes := []bruteOutcome{
		{"fits", bruteTopics{}, (*bruteChange).finishes},
		{"impossible", bruteTopics{}, (*bruteChange).impossible},
		{"other pods decide", bruteTopics{}, (*bruteChange).othersDecide},
		{"a terminating pod decides", bruteTopics{admission: true}, (*bruteChange).terminatingDecides},
		{"an update is impossible", updates, func(c *bruteChange) bool { return c.updated() && c.impossible() }},
		{"the partition decides", bruteTopics{updates: true, kind: "StatefulSet"}, decidedBy(func(a *bruteCluster) { a.workloads[0].partition = 0 })},

		{"volumes fit", volumes, (*bruteChange).finishes},
		{"an update with volumes is stuck", volumes, (*bruteChange).stuck},
		{"a bound zonal volume decides", volumes, boundDisksDecide(corev1.LabelTopologyZone)},
		{"a bound local volume decides", volumes, boundDisksDecide(corev1.LabelHostname)},
		{"allowedTopologies decide", volumes, decidedBy(func(a *bruteCluster) { a.storage.zones = nil })},
		{"the stock decides", volumes, decidedBy(func(a *bruteCluster) { a.storage.static = false })},
		{"ReadWriteOncePod decides", volumes, decidedBy(func(a *bruteCluster) { a.storage.mode = corev1.ReadWriteOnce })},

		{"admitted", admission, (*bruteChange).finishes},
		{"an update is stuck at admission", admission, func(c *bruteChange) bool { return c.after.quota != nil && c.stuck() }},
		{"the quota decides", admission, decidedBy(func(a *bruteCluster) { a.quota = nil })},
		{"the LimitRange decides", admission, decidedBy(func(a *bruteCluster) { a.limits = nil })},

		{"preemption helps", priority, decidedBy(func(a *bruteCluster) { a.preempts = false })},
		{"no preemption helps", priority, (*bruteChange).impossible},
		{"everything at once finishes", all, (*bruteChange).finishes},
		{"everything at once does not", all, func(c *bruteChange) bool { return !c.finishes() }},

		{"running pods have an outage", loss, outageIs(true, true, false)},
		{"running pods have no outage", loss, outageIs(true, false, true)},
		{"some placements have an outage", loss, outageIs(false, true, true)},
		{"no placement has an outage", loss, outageIs(false, false, true)},
		{"disks force an outage", diskLoss, outageIs(false, true, false)},
		{"disks allow no outage", diskLoss, outageIs(false, false, true)},
		{"the budget makes an outage", loss, func(c *bruteChange) bool { return c.lose.needed[0] > 1 && c.lose.canEnd(0, true) }},
		{"all pods come back", loss, returnIs(false)},
		{"some pods stay lost", loss, returnIs(true)},
		{"pods come back to their disks", diskLoss, returnIs(false)},
		{"pods stay lost with their disks", diskLoss, returnIs(true)},
	}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		updates.kind = kind
		outcomes = append(outcomes, bruteOutcome{kind + " rolls out", updates, (*bruteChange).rollsOut}, bruteOutcome{kind + " is stuck", updates, (*bruteChange).stuck})
		if kind != "DaemonSet" {
			outcomes = append(outcomes, bruteOutcome{kind + " can hang", updates, (*bruteChange).chancy},
				bruteOutcome{kind + " scales up", bruteTopics{kind: kind}, scalesBy(1)}, bruteOutcome{kind + " scales down", bruteTopics{kind: kind}, scalesBy(-1)})
		}
	}
	return outcomes
}

func TestChangesAgreeWithBruteForce(t *testing.T) {
	for _, outcome := range bruteOutcomes() {
		t.Run(outcome.name, func(t *testing.T) {
			t.Parallel()
			for seed := range *bruteChanges {
				t.Run(fmt.Sprint(seed), func(t *testing.T) { outcome.draw(t, seed).compare(t) })
			}
		})
	}
}

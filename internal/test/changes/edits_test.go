package changes_test

import (
	"fmt"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// change is what one `kubectl apply` is given.
type change struct {
	about     string
	workloads []workload
	objects   []runtime.Object
}

func (w *world) change() change {
	var c change
	var steps []string
	if w.quota != nil && w.chance(10) {
		w.raiseQuota(2)
		c.objects, steps = append(c.objects, w.quota), append(steps, "a higher quota")
	}
	// Those that hang come first, as they would for their owner.
	order := w.Perm(len(w.workloads))
	if i := slices.IndexFunc(order, func(i int) bool { return slices.Contains(w.stuck, w.workloads[i].name) }); i > 0 && w.chance(70) {
		order[0], order[i] = order[i], order[0]
	}
	for range pick(w.dice, 1, 1, 1, 1, 2, 3) {
		var given workload
		did := "new"
		if len(order) == 0 || w.chance(15) {
			given = w.add()
		} else {
			did = w.release(&w.workloads[order[0]])
			given, order = w.workloads[order[0]], order[1:]
		}
		c.workloads, c.objects = append(c.workloads, given), append(c.objects, given.objects()...)
		steps = append(steps, fmt.Sprintf("%s %s (%s)", given.kind, given.name, did))
	}
	c.about = strings.Join(steps, ", ")
	return c
}

// add makes a new workload.
func (w *world) add() workload {
	w.serial++
	made := workload{kind: pick(w.dice, deployment, deployment, deployment, statefulSet, statefulSet, daemonSet),
		namespace: w.namespaces[pick(w.dice, 0, 0, 0, 0, 0, 1)], replicas: pick[int32](w.dice, 1, 2, 2, 3, 3, 4), version: 1,
		cpu: pick[int64](w.dice, 0, 100, 250, 250, 500, 500, 1000), limited: w.chance(30), tolerant: w.chance(25), parallel: w.chance(35),
		port: pick[int32](w.dice, 0, 0, 0, 0, 0, 0, 0, 0, 8080, 9090), priority: w.priority()}
	made.name = fmt.Sprint(map[kind]string{deployment: "web", statefulSet: "db", daemonSet: "agent"}[made.kind], w.serial)
	switch {
	case made.kind == statefulSet && w.chance(70):
		made.own = w.disk()
	case made.kind != daemonSet && w.chance(35):
		made.claim, made.replicas = w.disk(), pick[int32](w.dice, 1, 1, 1, 2)
	}
	if made.kind != daemonSet && w.chance(30) {
		made.budget = &policyv1.PodDisruptionBudgetSpec{Selector: podsOf(made.name), MaxUnavailable: new(intstr.FromInt32(1))}
		if made.replicas > 2 && w.chance(50) {
			made.budget.MaxUnavailable, made.budget.MinAvailable = nil, new(intstr.FromString("50%"))
		}
	}
	if w.chance(50) {
		w.chooseStrategy(&made)
	} else if made.kind != deployment && w.chance(15) {
		// Only from the start, as the API server refuses it beside a rollingUpdate that it has filled in.
		made.strategy = "OnDelete"
	}
	for range pick(w.dice, 0, 1, 1, 1, 2) {
		made.rules = append(made.rules, w.rule(&made))
	}
	w.workloads = append(w.workloads, made)
	return made
}

func (d dice) priority() string { return pick(d, "", "", "", "", "low", "high", "high", "patient") }

func (d dice) chooseStrategy(of *workload) {
	limits := [][2]string{{"0", "1"}, {"1", "0"}, {"0", "50%"}, {"100%", "0"}}
	if of.kind == deployment {
		limits = append(limits, [2]string{"1", "1"}, [2]string{"50%", "34%"}, [2]string{"2", "2"})
	}
	chosen := pick(d, limits...)
	of.strategy, of.surge, of.unavailable = "RollingUpdate", intstr.Parse(chosen[0]), intstr.Parse(chosen[1])
	of.partition = pick[int32](d, 0, 0, 1, 2)
	if of.kind == deployment && d.chance(25) {
		of.strategy = "Recreate"
	}
}

// release edits a workload in one or two ways, or takes it back to its last release, and says how.
func (w *world) release(of *workload) string {
	before, released := w.earlier[of.name]
	w.earlier[of.name] = *of
	if released && slices.Contains(w.stuck, of.name) && w.chance(40) {
		*of = before
		return "rolled back"
	}
	did := w.edit(of)
	if w.chance(35) {
		did += ", " + w.edit(of)
	}
	return did
}

func (w *world) edit(of *workload) string {
	switch n := w.IntN(100); {
	case n < 15 && of.kind != daemonSet:
		of.replicas += pick[int32](w.dice, 1, 1, 2)
		return "more replicas"
	case n < 23 && of.kind != daemonSet:
		of.replicas = max(0, of.replicas-pick[int32](w.dice, 1, 1, 2))
		return "fewer replicas"
	case n < 45:
		of.version++
		return "new image"
	case n < 57:
		of.rules = append(slices.Clip(of.rules), w.rule(of))
		return "one more rule"
	case n < 66 && len(of.rules) > 0:
		of.rules = of.rules[1:]
		return "one rule fewer"
	case n < 70:
		of.rules = []rule{w.rule(of)}
		return "other rules"
	case n < 80:
		of.cpu = pick[int64](w.dice, 100, 250, 500, 750, 1000, 1500)
		return "other requests"
	case n < 83:
		of.priority = w.priority()
		return "other priority"
	case n < 85:
		of.tolerant = !of.tolerant
		return "other tolerations"
	case n < 87:
		of.port = pick[int32](w.dice, 0, 8080, 9090)
		return "other host port"
	}
	w.chooseStrategy(of)
	if w.chance(25) {
		return "other strategy"
	}
	of.version++
	return "other strategy, new image"
}

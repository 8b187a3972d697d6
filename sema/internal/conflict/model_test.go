package conflict_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// This file is the oracle's reading of a rule: which pods it applies to, and which it selects for each of them.
// It works on the rule's text and on maps of labels, and uses no package of the compiler.

// kinds is a set of the pods of a population, one bit each.
type kinds uint16

const (
	mostKinds = 16
	allKinds  = ^kinds(0)
	names     = "abcd"
	podIndex  = "apps.kubernetes.io/pod-index"
)

func (k kinds) has(kind int) bool { return k&(1<<kind) != 0 }

var (
	tiers          = [len(names)]string{"web", "db", "web", "db"}
	teams          = map[string]string{"shop": "data", "lab": "ops"} // a label of each namespace
	revisionLabels = map[string]string{"Deployment": "pod-template-hash", "StatefulSet": "controller-revision-hash"}
)

type workload struct {
	kind, name, namespace string
	labels, selector      map[string]string
	replicas              int
	unshown               bool // it may run, but is in no manifest
	namespaceOmitted      bool // from its manifest
}

// replica is a pod, with the labels that its controller adds.
type replica struct {
	*workload
	podLabels map[string]string
}

type population []replica

func populate(workloads ...workload) (pods population) {
	for _, w := range workloads {
		for i := range w.replicas {
			labels := maps.Clone(w.labels)
			if key := revisionLabels[w.kind]; key != "" {
				labels[key] = "hash-of-" + w.name
			}
			if w.kind == "StatefulSet" {
				labels[podIndex] = strconv.Itoa(i)
			}
			pods = append(pods, replica{&w, labels})
		}
	}
	return pods
}

// plainPods is a, b, c and d.
var plainPods = func() (pods population) {
	for kind, name := range strings.Split(names, "") {
		labels := map[string]string{"app": name, "tier": tiers[kind]}
		pods = append(pods, populate(workload{kind: "Pod", name: name, namespace: "shop", labels: labels, selector: labels, replicas: 1})...)
	}
	return pods
}()

// rule is a line such as "a, b ^ c per zone same tier", "a max 2 of self" or "a @ disk:ssd".
type rule struct {
	text, relation, target string
	in, same, other        string
	perZone                bool
	most                   int // of "max"

	primary  kinds
	partners [mostKinds]kinds // that it selects for each pod
	ignored  [mostKinds]kinds // unshown partners, where a workload of the manifests is meant
}

func readRule(text string) rule { return plainPods.readRule(text) }

func readKinds(list string) kinds { return plainPods.matching(list, nil) }

func (pods population) readRule(text string) rule {
	r := rule{text: text}
	var primary string
	for _, relation := range []string{"&", "^", "@", "max"} {
		if before, after, ok := strings.Cut(text, " "+relation+" "); ok {
			primary, r.relation, r.target = before, relation, after
		}
	}
	r.target, r.other, _ = strings.Cut(r.target, " other ")
	r.target, r.same, _ = strings.Cut(r.target, " same ")
	r.target, r.in, _ = strings.Cut(r.target, " in ")
	r.target, r.perZone = strings.CutSuffix(r.target, " per zone")
	if r.relation == "max" {
		r.most = int(r.target[0] - '0')
		if r.target = strings.TrimPrefix(r.target[1:], " of "); r.target == "" {
			r.target = "self"
		}
	}
	r.primary = pods.matching(primary, nil)
	for i, owner := range pods {
		for alternative := range strings.SplitSeq(r.target, ", ") {
			selected := pods.matching(alternative, owner.selector) & pods.where(func(p replica) bool { return r.clausesAllow(owner, p) })
			r.partners[i] |= selected
			if unshown := pods.where(func(p replica) bool { return p.unshown }); selected&^unshown != 0 {
				r.ignored[i] |= selected & unshown
			}
		}
	}
	return r
}

func (pods population) readRules(texts []string) (rules []rule) {
	for _, text := range texts {
		rules = append(rules, pods.readRule(text))
	}
	return rules
}

func (pods population) where(holds func(replica) bool) (set kinds) {
	for i, p := range pods {
		if holds(p) {
			set |= 1 << i
		}
	}
	return set
}

func (pods population) matching(selector string, self map[string]string) kinds {
	return pods.where(func(p replica) bool {
		return matches(selector, func(word string) bool {
			switch key, value, isLabel := strings.Cut(word, ":"); {
			case word == "self":
				return !slices.ContainsFunc(slices.Collect(maps.Keys(self)), func(key string) bool { return p.podLabels[key] != self[key] })
			case isLabel:
				return p.podLabels[key] == value
			}
			return word == p.podLabels["app"] || word == "name("+p.name+")" || word == "namespace("+p.namespace+")"
		})
	})
}

// matches evaluates commas, "and", "not" and "*".
func matches(selector string, holds func(word string) bool) bool {
	return slices.ContainsFunc(strings.Split(selector, ", "), func(alternative string) bool {
		return !slices.ContainsFunc(strings.Split(alternative, " and "), func(factor string) bool {
			word, negated := strings.CutPrefix(factor, "not ")
			return (word == "*" || holds(word)) == negated
		})
	})
}

// clausesAllow is "in", "same" and "other". A key that the owner lacks asks for nothing.
func (r rule) clausesAllow(owner, p replica) bool {
	if value, has := owner.podLabels[owner.labelKey(r.same)]; has && p.podLabels[owner.labelKey(r.same)] != value {
		return false
	}
	if value, has := owner.podLabels[owner.labelKey(r.other)]; has && p.podLabels[owner.labelKey(r.other)] == value {
		return false
	}
	if r.in == "" {
		return p.namespace == owner.namespace
	}
	return matches(r.in, func(word string) bool { return word == p.namespace || word == "team:"+teams[p.namespace] })
}

func (w *workload) labelKey(word string) string {
	if word == "revision" {
		return revisionLabels[w.kind]
	}
	return word
}

func (w workload) String() string {
	return fmt.Sprintf("%s/%s x%d in %s, labels %v, selector %v, unshown %t, namespace omitted %t\n",
		w.kind, w.name, w.replicas, w.namespace, w.labels, w.selector, w.unshown, w.namespaceOmitted)
}

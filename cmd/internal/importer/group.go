package importer

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// The most that one rule holds, so that it can be read.
const (
	maxAlternatives = 12
	maxTaintColumns = 100
)

type rule struct {
	primary string
	ir.Predicate
	items []*item
}

// groupRules gives the items with equal predicates one rule, and joins the tolerations of equal primaries.
func groupRules(items []*item, matches matchCounts) (rules []*rule) {
	lastToleration := map[string]*rule{} // by primary
	for _, group := range xslices.GroupBy(items, func(it *item) ir.Predicate { return it.predicate }) {
		for _, r := range rulesFor(group, matches) {
			if r.Relation == relation.Toleration {
				if last := lastToleration[r.primary]; last != nil && len(last.Rest)+len(r.Rest) < maxTaintColumns {
					last.Rest += ", " + r.Rest
					last.items = append(last.items, r.items...)
					continue
				}
				lastToleration[r.primary] = r
			}
			rules = append(rules, r)
		}
	}
	slices.SortStableFunc(rules, func(a, b *rule) int { return strings.Compare(a.primary, b.primary) })
	return rules
}

// rulesFor returns the rules for items that share a predicate, and skips those that no primary can select.
func rulesFor(items []*item, matches matchCounts) (rules []*rule) {
	group := xslices.Map(items, func(it *item) *workload { return it.workload })
	chosen := matches.choose(slices.Compact(group))
	byAlternative := map[string][]*item{}
	for _, it := range items {
		if alternative := chosen[it.workload]; alternative != "" {
			byAlternative[alternative] = append(byAlternative[alternative], it)
		} else if it.workload.IsPatch {
			it.skip("it is in a patch that no build has, and a rule for it would reach its resource too")
		} else {
			it.skip("no label, kind, name or namespace picks just the workloads that have it")
		}
	}
	for alternatives := range slices.Chunk(slices.Sorted(maps.Keys(byAlternative)), maxAlternatives) {
		r := &rule{primary: strings.Join(alternatives, ", "), Predicate: items[0].predicate}
		for _, alternative := range alternatives {
			r.items = append(r.items, byAlternative[alternative]...)
		}
		rules = append(rules, r)
	}
	return rules
}

var (
	// namingKeys are labels that name an application, the likeliest first.
	namingKeys = []string{"app", "app.kubernetes.io/name", "k8s-app", "name"}
	// groupingKeys are labels that may stand for several workloads. A version or a chart would not: it changes.
	groupingKeys = slices.Concat(namingKeys, []string{"app.kubernetes.io/component", "component", "tier", "role", "app.kubernetes.io/part-of", "app.kubernetes.io/instance"})
)

// defaultLabel returns the key that names most of the workloads that have something to import.
func defaultLabel(workloads []*workload) string {
	if slices.ContainsFunc(workloads, func(w *workload) bool { return w.HasBareName }) { // another would change its labels
		return ir.DefaultLabel
	}
	uses := map[string]int{}
	for _, w := range xslices.Filter(workloads, func(w *workload) bool { return len(w.items) > 0 }) {
		for _, label := range w.Labels {
			uses[label.Key]++
		}
	}
	return slices.MaxFunc(namingKeys, func(a, b string) int { return uses[a] - uses[b] })
}

// candidates are the alternatives of a primary that match one workload, the most natural first.
type candidates struct {
	bare   []string // its value of the default label, if it has one
	shared []string // for a whole group
	own    []string
}

// matchCounts says how many workloads each alternative matches. Every workload that one matches has it among its
// candidates, so a count tells whether an alternative matches outside a group.
type matchCounts map[string]int

func countMatches(workloads []*workload) matchCounts {
	matches := matchCounts{}
	for _, w := range workloads {
		all := slices.Concat(w.candidates.shared, w.candidates.own)
		for _, alternative := range xslices.SortedUnique(all) {
			matches[alternative]++
		}
	}
	return matches
}

func candidatesOf(w *workload, defaultKey string) (c candidates) {
	if w.Layout.NoPods || w.followsWhole {
		return c
	}
	identity := w.Identity()
	valuesOf := func(key string) (values []string) { // that of its resource before that of its build
		for _, label := range slices.Backward(identity) {
			if label.Key == key && (key == defaultKey || key == selector.NameField || slices.Contains(w.Labels, label)) {
				values = append(values, label.Value)
			}
		}
		return values
	}
	atomsOf := func(keys ...string) (atoms []string) {
		for _, key := range keys {
			for _, value := range valuesOf(key) {
				if len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) == 0 {
					atoms = append(atoms, selector.Spelling{NameKey: defaultKey}.Term(selector.Term{selector.In(key, value)}))
				}
			}
		}
		return atoms
	}
	c.bare = atomsOf(defaultKey)
	c.shared = atomsOf(groupingKeys...)
	c.own = slices.Concat(c.bare, atomsOf(namingKeys...))
	kind, _ := pick("kind", w.Kind.Name)
	for _, value := range valuesOf(selector.NameField) {
		name, ok := pick("name", value)
		if !ok {
			continue
		}
		c.own = append(c.own, name, kind+" and "+name)
		if namespace, ok := pick("namespace", w.Namespace); ok {
			c.own = append(c.own, name+" and "+namespace, kind+" and "+name+" and "+namespace)
		}
		for _, label := range w.Labels {
			for _, atom := range atomsOf(label.Key) {
				c.own = append(c.own, name+" and "+atom)
			}
		}
	}
	if len(w.Heirs) > 0 { // by its labels alone, a rule would pick each heir as a workload of its own
		c.own = slices.Concat(xslices.Partition(c.own, func(alternative string) bool { return strings.Contains(alternative, "name(") }))
	}
	return c
}

// pick writes name(x) and its like, and reports whether sclang can hold the value.
func pick(field, value string) (string, bool) {
	if strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz0123456789-_./") != "" {
		return field + `("` + value + `")`, isPlain(value) && !strings.ContainsAny(value, `"\`)
	}
	return field + "(" + value + ")", value != ""
}

// isPlain reports whether a text from a manifest can neither end a rule nor be read as other characters.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '#' })
}

// choose returns for each workload of a group an alternative that matches none outside it, or "" if there is none.
func (matches matchCounts) choose(group []*workload) map[*workload]string {
	inside := countMatches(group)
	exact := func(alternative string) bool { return inside[alternative] == matches[alternative] }
	chosen, allBare := map[*workload]string{}, true
	for _, w := range group {
		c := w.candidates
		if i := slices.IndexFunc(c.own, exact); i >= 0 {
			chosen[w] = c.own[i]
		}
		allBare = allBare && slices.Contains(c.bare, chosen[w])
	}
	shared := group[0].candidates.shared
	i := slices.IndexFunc(shared, func(alternative string) bool { return exact(alternative) && inside[alternative] == len(group) })
	if i >= 0 && !allBare && !slices.ContainsFunc(group, func(w *workload) bool { return len(w.Heirs) > 0 }) && (len(group) > 1 || chosen[group[0]] == "") {
		for _, w := range group {
			chosen[w] = shared[i]
		}
	}
	return chosen
}

package importer

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/ir/selector"
)

// namingKeys are labels that name an application, the likeliest first.
func namingKeys() []string {
	return []string{"app", "app.kubernetes.io/name", "k8s-app", "name"}
}

// groupingKeys are labels that may stand for several workloads. A version or a chart would not: it changes.
func groupingKeys() []string {
	return append(namingKeys(), "app.kubernetes.io/component", "component", "tier", "role", "app.kubernetes.io/part-of", "app.kubernetes.io/instance")
}

// defaultLabel returns the key that names most of the workloads that have something to import.
func defaultLabel(workloads []*workload) string {
	best, most := "app", 0
	for _, key := range namingKeys() {
		count := 0
		for _, w := range workloads {
			if _, ok := w.Labels.Get(key); ok && len(w.items) > 0 {
				count++
			}
		}
		if count > most {
			best, most = key, count
		}
	}
	return best
}

// handles are the alternatives of a primary that match one workload, the most natural first.
type handles struct {
	bare   string
	shared []string // for a whole group
	own    []string
}

func (h handles) all() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(h.shared, h.own))))
}

// names picks primaries. Every workload that a handle matches has that handle, so a count tells whether a handle
// reaches outside a group.
type names struct {
	of      map[*workload]handles
	holders map[string]int
}

func newNames(workloads []*workload, label string) *names {
	n := &names{of: map[*workload]handles{}, holders: map[string]int{}}
	for _, w := range workloads {
		n.of[w] = handlesOf(w, selector.Spelling{Bare: label})
		for _, handle := range n.of[w].all() {
			n.holders[handle]++
		}
	}
	return n
}

func handlesOf(w *workload, sp selector.Spelling) (h handles) {
	atomsOf := func(keys ...string) (atoms []string) {
		for _, key := range keys {
			value, ok := w.Labels.Get(key)
			if ok && len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) == 0 {
				atoms = append(atoms, sp.Term(selector.Term{selector.In(key, value)}))
			}
		}
		return atoms
	}
	h.own, h.shared = atomsOf(sp.Bare), atomsOf(groupingKeys()...)
	if len(h.own) > 0 {
		h.bare = h.own[0]
	}
	h.own = append(h.own, atomsOf(namingKeys()...)...)
	name, ok := pick("name", w.Name)
	if !ok {
		return h
	}
	kind, _ := pick("kind", w.Kind.Name)
	h.own = append(h.own, name, kind+" and "+name)
	if namespace, ok := pick("namespace", w.Namespace); ok {
		h.own = append(h.own, name+" and "+namespace, kind+" and "+name+" and "+namespace)
	}
	for _, label := range w.Labels {
		for _, atom := range atomsOf(label.Key) {
			h.own = append(h.own, name+" and "+atom)
		}
	}
	return h
}

// pick writes name(x) and its like, and reports whether sclang can hold the value.
func pick(field, value string) (string, bool) {
	if strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz0123456789-_./") != "" {
		return field + `("` + value + `")`, plain(value) && !strings.ContainsAny(value, `"\`)
	}
	return field + "(" + value + ")", value != ""
}

// plain reports whether a text from a manifest can neither end a rule nor be read as other characters.
func plain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '#' })
}

// choose returns for each workload of a group a handle that matches none outside it, or "" if there is none.
func (n *names) choose(group []*workload) map[*workload]string {
	inside := map[string]int{}
	for _, w := range group {
		for _, handle := range n.of[w].all() {
			inside[handle]++
		}
	}
	exact := func(handle string) bool { return inside[handle] == n.holders[handle] }
	chosen, allBare := map[*workload]string{}, true
	for _, w := range group {
		h := n.of[w]
		if i := slices.IndexFunc(h.own, exact); i >= 0 {
			chosen[w] = h.own[i]
		}
		allBare = allBare && h.bare != "" && chosen[w] == h.bare
	}
	shared := n.of[group[0]].shared
	i := slices.IndexFunc(shared, func(handle string) bool { return exact(handle) && inside[handle] == len(group) })
	if i >= 0 && !allBare && (len(group) > 1 || chosen[group[0]] == "") {
		for _, w := range group {
			chosen[w] = shared[i]
		}
	}
	return chosen
}

package importer

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/parallel"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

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

// alternative is one that a primary may have. Every workload that it matches has it among its candidates, so the
// counts tell whether it matches outside a group.
type alternative struct {
	text    string
	matches int       // workloads
	last    *workload // of those
	inside  int       // those of them in the group for which a primary is being chosen
}

func (a *alternative) isExact() bool { return a.inside == a.matches }

// candidates are the alternatives that match one workload, the most natural first.
type candidates[T any] struct {
	bare   []T // its value of the default label, if it has one
	shared []T // for a whole group
	own    []T
}

// primaries has the candidates of each workload, from which the left of each rule is chosen.
type primaries map[*workload]*counted

type counted struct {
	candidates[*alternative]
	all []*alternative // each once
}

// newPrimaries spells those with names only if labels may not do, as there are several times as many of them.
func newPrimaries(workloads []*workload, defaultKey string) primaries {
	byLabels := countCandidates(workloads, defaultKey, false)
	isOwn := func(a *alternative) bool { return a.matches == 1 }
	needsName := func(w *workload) bool {
		return len(w.items) > 0 && (len(w.Heirs) > 0 || !slices.ContainsFunc(byLabels[w].own, isOwn))
	}
	if slices.ContainsFunc(workloads, needsName) {
		return countCandidates(workloads, defaultKey, true)
	}
	return byLabels
}

func countCandidates(workloads []*workload, defaultKey string, withNames bool) primaries {
	spelt := make([]candidates[string], len(workloads))
	parallel.Each(len(workloads), func(i int) { spelt[i] = spellCandidates(workloads[i], defaultKey, withNames) })
	found, byText := make(primaries, len(workloads)), make(map[string]*alternative, len(workloads))
	for i, w := range workloads {
		c := &counted{}
		count := func(text string) *alternative {
			a := byText[text]
			if a == nil {
				a = &alternative{text: text}
				byText[text] = a
			}
			if a.last != w {
				a.matches, a.last, c.all = a.matches+1, w, append(c.all, a)
			}
			return a
		}
		c.bare, c.shared, c.own = xslices.Map(spelt[i].bare, count), xslices.Map(spelt[i].shared, count), xslices.Map(spelt[i].own, count)
		found[w] = c
	}
	return found
}

func spellCandidates(w *workload, defaultKey string, withNames bool) (c candidates[string]) {
	if w.Layout.NoPods || w.followsWhole {
		return c
	}
	var names []string
	var atoms selector.Labels                             // each with its text for a value
	for _, label := range slices.Backward(w.Identity()) { // that of its resource before that of its build
		switch {
		case label.Key == selector.NameField:
			names = append(names, label.Value)
		case label.Key != defaultKey && !slices.Contains(w.Labels, label):
		case label.Key != defaultKey && !withNames && !slices.Contains(groupingKeys, label.Key):
		case len(validation.IsQualifiedName(label.Key))+len(validation.IsValidLabelValue(label.Value)) == 0:
			atoms = append(atoms, selector.Label{Key: label.Key, Value: selector.Spelling{NameKey: defaultKey}.Term(selector.Term{selector.In(label.Key, label.Value)})})
		}
	}
	appendAtoms := func(to []string, prefix string, keys ...string) []string {
		for _, key := range keys {
			for _, atom := range atoms {
				if atom.Key == key {
					to = append(to, prefix+atom.Value)
				}
			}
		}
		return to
	}
	c.bare, c.shared = appendAtoms(nil, "", defaultKey), appendAtoms(nil, "", groupingKeys...)
	c.own = appendAtoms(slices.Clone(c.bare), "", namingKeys...)
	if !withNames {
		return c
	}
	kind, _ := pick("kind", w.Kind.Name)
	for _, value := range names {
		name, ok := pick("name", value)
		if !ok {
			continue
		}
		c.own = append(c.own, name, kind+" and "+name)
		if namespace, ok := pick("namespace", w.Namespace); ok {
			c.own = append(c.own, name+" and "+namespace, kind+" and "+name+" and "+namespace)
		}
		for _, label := range w.Labels {
			c.own = appendAtoms(c.own, name+" and ", label.Key)
		}
	}
	if len(w.Heirs) > 0 { // by its labels alone, a rule would pick each heir as a workload of its own
		c.own = slices.Concat(xslices.Partition(c.own, func(text string) bool { return strings.Contains(text, "name(") }))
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
func (all primaries) choose(group []*workload) map[*workload]string {
	count := func(by int) {
		for _, w := range group {
			for _, a := range all[w].all {
				a.inside += by
			}
		}
	}
	count(1)
	defer count(-1)
	chosen, allBare := make(map[*workload]string, len(group)), true
	for _, w := range group {
		c := all[w]
		i := slices.IndexFunc(c.own, (*alternative).isExact)
		if i >= 0 {
			chosen[w] = c.own[i].text
		}
		allBare = allBare && i >= 0 && slices.Contains(c.bare, c.own[i])
	}
	shared := all[group[0]].shared
	i := slices.IndexFunc(shared, func(a *alternative) bool { return a.isExact() && a.inside == len(group) })
	if i >= 0 && !allBare && !slices.ContainsFunc(group, func(w *workload) bool { return len(w.Heirs) > 0 }) && (len(group) > 1 || chosen[group[0]] == "") {
		for _, w := range group {
			chosen[w] = shared[i].text
		}
	}
	return chosen
}

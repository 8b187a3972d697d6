package graph

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// caption returns the lines on an edge: its conflicts, what it asks for, and where it was written.
func caption(c *ir.Constraint, either bool, conflicts []int) (lines []string) {
	if len(conflicts) > 0 {
		numbers := make([]string, len(conflicts))
		for i, n := range conflicts {
			numbers[i] = strconv.Itoa(n)
		}
		lines = append(lines, "CONFLICT "+strings.Join(numbers, ", "))
	}
	what := demand(c)
	if c.Preferred {
		what = "prefers " + what
		if !c.Relation.IsSpread() { // which has no weight
			what += fmt.Sprintf(" (%d)", c.Weight)
		}
	}
	if lines = append(lines, what); either {
		lines = append(lines, "with any one")
	}
	if c.CrossNamespace {
		lines = append(lines, "in namespace "+written(selector.Spelling{Bare: corev1.LabelMetadataName}, c.Namespaces))
	}
	for _, keys := range []struct {
		word string
		keys []string
	}{{"same ", c.MatchLabelKeys}, {"other ", c.MismatchLabelKeys}} {
		if len(keys.keys) > 0 {
			lines = append(lines, keys.word+strings.ReplaceAll(strings.Join(keys.keys, ", "), ir.Revision, "revision"))
		}
	}
	if c.FromRule {
		return append(lines, fmt.Sprint("line ", c.At.Line()))
	}
	return append(lines, fmt.Sprintf("%s:%d", filepath.Base(c.At.File()), c.At.Line()))
}

func demand(c *ir.Constraint) string {
	per := " per " + selector.NodeKey(c.TopologyKey)
	switch {
	case c.Relation == relation.NodeAffinity:
		return "on"
	case c.Relation == relation.Toleration:
		return "tolerates"
	case c.Relation == relation.PodAffinity:
		return "together" + per
	case c.Relation == relation.PodAntiAffinity:
		return "apart" + per
	case c.Relation == relation.Max:
		return fmt.Sprintf("max %d%s", c.MaxSkew, per)
	case c.MaxSkew > 1:
		return fmt.Sprintf("spread%s, skew %d", per, c.MaxSkew)
	}
	return "spread" + per
}

func written(sp selector.Spelling, s selector.Set) string {
	if len(s) == 0 {
		return "(none)"
	}
	return sp.Set(s)
}

func workloadName(w *ir.Workload) string {
	if w.Namespace == "" {
		return w.String()
	}
	return w.String() + " in " + w.Namespace
}

func taint(t *corev1.Toleration) string {
	text := "taint " + cmp.Or(t.Key, "*")
	if t.Value != "" {
		text += "=" + t.Value
	}
	if t.Effect != "" {
		text += ":" + string(t.Effect)
	}
	return text
}

// legend explains the marks that the picture uses. A notation names its own mark for apart.
func (g *Graph) legend(apart string) (lines []string) {
	add := func(text string, used func(edge) bool) {
		if slices.ContainsFunc(g.edges, used) {
			lines = append(lines, text)
		}
	}
	add("arrow = together", func(e edge) bool { return e.relation == relation.PodAffinity })
	add(apart+" = apart", func(e edge) bool { return e.relation == relation.PodAntiAffinity })
	add("circle = on these nodes", func(e edge) bool { return e.relation == relation.NodeAffinity })
	add("solid = required", func(e edge) bool { return !e.soft })
	add("dashed = preferred (weight)", func(e edge) bool { return e.soft })
	add("thick = cannot all hold", func(e edge) bool { return e.conflict })
	if len(lines) == 0 {
		return []string{"no placement constraints"}
	}
	return lines
}

// colour repeats what an edge's shape and words say. These stay apart for colour-blind readers.
func (e edge) colour() string {
	switch {
	case e.conflict:
		return "#d0021b"
	case e.relation == relation.PodAffinity:
		return "#0072b2"
	case e.relation == relation.PodAntiAffinity:
		return "#b87800"
	}
	return "#777777"
}

// shown makes text fit for a label: short, and with no control character.
func shown(text string) string {
	const most = 100
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return report.Visible(text)
}

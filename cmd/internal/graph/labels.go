package graph

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// caption returns the lines on an edge: its conflicts, what it asks for, and where it was written.
func caption(c *ir.Constraint, anyOne bool, conflicts []string) (lines []string) {
	if len(conflicts) > 0 {
		lines = append(lines, "CONFLICT "+strings.Join(conflicts, ", "))
	}
	what := relationText(c)
	if c.Preferred {
		what = "prefers " + what
		if c.Relation.Row().Preference == relation.Weighted {
			what += fmt.Sprintf(" (%d)", c.Weight)
		}
	}
	lines = append(lines, what)
	if anyOne {
		lines = append(lines, "with any one")
	}
	if c.CrossNamespace {
		lines = append(lines, "in namespace "+selectorText(selector.Spelling{NameKey: corev1.LabelMetadataName}, c.Namespaces))
	}
	lines = slices.Concat(lines, keysClause("same", c.MatchLabelKeys), keysClause("other", c.MismatchLabelKeys))
	if c.Operator != "" {
		return append(lines, "added by "+c.Operator)
	}
	if c.FromRule {
		return append(lines, "line "+c.Line())
	}
	return append(lines, fmt.Sprintf("%s:%d", filepath.Base(c.At.File()), c.At.Line()))
}

func keysClause(keyword string, keys []string) []string {
	if len(keys) == 0 {
		return nil
	}
	return []string{keyword + " " + strings.ReplaceAll(strings.Join(keys, ", "), ir.Revision, "revision")}
}

// style is how the edges of a relation are drawn. The colours only repeat what the heads and words say,
// and stay distinct for colour-blind readers.
type style struct{ word, dotHead, mermaidHead, colour string }

// styleOf gives a relation that has no style of its own a plain line, labelled with its keyword.
func styleOf(kind relation.Kind) style {
	switch kind {
	case relation.PodAffinity:
		return style{"together", "normal", ">", "#0072b2"}
	case relation.PodAntiAffinity:
		return style{"apart", "tee", "x", "#b87800"}
	case relation.NodeAffinity:
		return style{"on", "dot", "o", "#777777"}
	default:
		return style{kind.Row().Keyword, "none", "", "#777777"}
	}
}

func relationText(c *ir.Constraint) string {
	word, per := styleOf(c.Relation).word, " per "+selector.NodeKey(c.TopologyKey)
	switch operand := c.Relation.Row().Operand; {
	case !c.Relation.SelectsPods():
		return word
	case operand == relation.Count:
		return fmt.Sprintf("%s %d%s", word, c.MaxSkew, per)
	case operand == relation.OptionalCount && c.MaxSkew > 1:
		return fmt.Sprintf("%s%s, skew %d", word, per, c.MaxSkew)
	}
	return word + per
}

func selectorText(sp selector.Spelling, s selector.Set) string {
	if len(s) == 0 {
		return "(none)"
	}
	return sp.Set(s)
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
	add("solid = required", func(e edge) bool { return !e.preferred })
	add("dashed = preferred (weight)", func(e edge) bool { return e.preferred })
	add("thick = cannot all hold", func(e edge) bool { return e.conflict })
	if len(lines) == 0 {
		return []string{"no placement constraints"}
	}
	return lines
}

func (e edge) colour() string {
	if e.conflict {
		return "#d0021b"
	}
	return styleOf(e.relation).colour
}

// labelText makes text fit for a label: short, and with no control character.
func labelText(text string) string {
	const maxRunes = 100
	if runes := []rune(text); len(runes) > maxRunes {
		text = string(runes[:maxRunes]) + "…"
	}
	return report.Visible(text)
}

package graph

import (
	"fmt"
	"strings"

	"github.com/sclc/sclc/internal/ir/relation"
)

// DOT writes the picture for Graphviz.
func (g *Graph) DOT() string {
	shapes := [...]string{pods: "", own: `, style=rounded, color="#777777"`, nodes: ", shape=hexagon, style=solid"}
	heads := [...]string{relation.NodeAffinity: "dot", relation.PodAffinity: "normal", relation.PodAntiAffinity: "tee", relation.Toleration: "none", relation.Spread: "none", relation.Max: "none"}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;") // Graphviz reads entities in plain strings too
	quote := func(between string, lines ...string) string {
		escaped := make([]string, len(lines))
		for i, line := range lines {
			escaped[i] = escape.Replace(shown(line))
		}
		return `"` + strings.Join(escaped, between) + `"`
	}

	var out strings.Builder
	fmt.Fprintf(&out, `digraph placement {
  graph [rankdir=LR, pad=0.2, nodesep=0.35, fontname=Helvetica, fontsize=10, label=%s]
  node [shape=box, style="rounded,filled", fillcolor="#eeeeee", fontname=Helvetica, fontsize=13]
  edge [fontname=Helvetica, fontsize=10, penwidth=1.3, arrowsize=1.2]
`, `"\n`+quote("  |  ", g.legend("bar")...)[1:])
	for i, b := range g.boxes {
		fmt.Fprintf(&out, "  n%d [label=%s%s]\n", i, quote("", b.label), shapes[b.shape])
	}
	for _, e := range g.edges {
		style := ""
		if e.soft {
			style = ", style=dashed"
		}
		if e.conflict {
			style += `, penwidth=4, fontname="Helvetica-Bold"`
		}
		fmt.Fprintf(&out, "  n%d -> n%d [label=%s, arrowhead=%s, color=%q, fontcolor=%[5]q%s]\n",
			e.from, e.to, quote(`\n`, e.lines...), heads[e.relation], e.colour(), style)
	}
	return out.String() + "}\n"
}

package graph

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/sclc/sclc/internal/ir/relation"
)

// Mermaid writes the picture as a Mermaid flowchart.
func (g *Graph) Mermaid() string {
	shapes := [...][2]string{pods: {"(", ")"}, own: {"([", "])"}, nodes: {"{{", "}}"}}
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	for i, b := range g.boxes {
		fmt.Fprintf(&out, "  n%d%s%s%s\n", i, shapes[b.shape][0], mermaidText(b.label), shapes[b.shape][1])
	}
	var colours []string
	links := map[string][]string{}
	for i, e := range g.edges {
		fmt.Fprintf(&out, "  n%d %s|%s| n%d\n", e.from, e.link(), mermaidText(e.lines...), e.to)
		if links[e.colour()] == nil {
			colours = append(colours, e.colour())
		}
		links[e.colour()] = append(links[e.colour()], fmt.Sprint(i))
	}
	fmt.Fprintf(&out, "  legend[%s]\n  style legend fill:none,stroke:none\n", mermaidText(g.legend("cross")...))
	for _, colour := range colours {
		fmt.Fprintf(&out, "  linkStyle %s stroke:%s\n", strings.Join(links[colour], ","), colour)
	}
	return out.String()
}

func (e edge) link() string {
	head := [...]string{relation.NodeAffinity: "o", relation.PodAffinity: ">", relation.PodAntiAffinity: "x", relation.Toleration: "", relation.Spread: "", relation.Max: ""}[e.relation]
	line := "--"
	switch {
	case e.conflict:
		line = "=="
	case e.soft:
		return "-.-" + head
	}
	if head == "" {
		return line + line[:1]
	}
	return line + head
}

// mermaidText quotes lines. Mermaid reads HTML, Markdown and icon names even in quotes, so all but
// the plainest punctuation becomes an entity.
func mermaidText(lines ...string) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 {
			out.WriteString("<br>")
		}
		for _, r := range shown(line) {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,./-()=", r) {
				out.WriteRune(r)
			} else {
				fmt.Fprintf(&out, "#%d;", r)
			}
		}
	}
	// Its lexer finds "direction TB" anywhere on a line.
	return `"` + strings.ReplaceAll(out.String(), "direction ", "direction#32;") + `"`
}

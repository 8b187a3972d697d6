package sema_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
)

// series joins n copies of a pattern, in which # counts from 0 and + from 1.
func series(n int, pattern, between string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(pattern, "#", strconv.Itoa(i)), "+", strconv.Itoa(i+1))
	}
	return strings.Join(parts, between)
}

func lines(n int, pattern string) string { return series(n, pattern+"\n", "") }

// checked returns the findings for rules, alone or with a pod named a.
func checked(rules string, withPod bool) diag.List {
	archive := &txtar.Archive{Files: []txtar.File{{Name: "SCFile", Data: []byte(rules)}}}
	if withPod {
		const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p, labels: {app: a}}\nspec: {containers: []}\n"
		archive.Files = append(archive.Files, txtar.File{Name: "pod.yaml", Data: []byte(pod)})
	}
	return findings(archive)
}

func isLimit(d diag.Diagnostic) bool { return d.Code == "limit" }

// TestLimits checks that input at each limit passes, and that one more is refused at the right place.
func TestLimits(t *testing.T) {
	for _, c := range []struct {
		name         string
		most         int
		rules        func(n int) string
		line, column int
		message      string
	}{
		{"bytes", limit.RulesBytes, func(n int) string { return strings.Repeat("#"+strings.Repeat(" ", 1022)+"\n", n>>10+1)[:n] },
			1, 1, "larger than 8 MiB"},
		{"lines", limit.RuleLines, func(n int) string { return strings.Repeat("\n", n) },
			limit.RuleLines + 1, 1, "more than 200000 lines"},
		{"tokens", limit.RuleTokens / 10_000, func(n int) string { return lines(n, series(10_000, "x", " ")) },
			101, 1, "more than 1000000 words"},
		{"line length", limit.RuleLineBytes, func(n int) string { return "\n" + strings.Repeat("#", n) },
			2, 1, "longer than 256 KiB"},
		{"bad lines", limit.BadLines, func(n int) string { return lines(n, "x") },
			limit.BadLines + 1, 1, "the rest are not reported"},
		{"errors", limit.BadLines, func(n int) string { return lines(n, "required: a ^ $u#") },
			limit.BadLines + 1, 15, "more than 500 errors"},
		{"nesting", limit.SelectorNesting, func(n int) string { return "required: a ^ " + strings.Repeat("(", n) + "b" + strings.Repeat(")", n) },
			1, 115, "nests more than 100"},
		{"variables", limit.VariableNesting, func(n int) string {
			return "let $v0 = b\n" + lines(n-1, "let $v+ = $v#") + "required: a ^ $v" + strconv.Itoa(n-1)
		},
			1002, 15, "variables nest"},
		{"alternatives", limit.Terms, func(n int) string { return "required: a ^ " + series(n, "k#:v", ", ") },
			1, 15, "more than 1024 alternatives"},
		{"node rules", 10, func(n int) string { return lines(n, "required: a @ k#:1, j#:1") },
			11, 11, "more than 1024 alternatives"},
		{"keys", limit.TermKeys, func(n int) string { return "required: a ^ " + series(n, "k#:v", " and ") },
			1, 15, "more than 100 labels"},
		{"clauses", limit.TermKeys, func(n int) string { return "required: a ^ b" + strings.Repeat(" same k", n) },
			1, 717, "more than 100 clauses"},
		{"rules on a workload", limit.WorkloadRules, func(n int) string { return "\nrequired: a tolerates " + series(n, "t#", ", ") },
			2, 11, "more than 10000 rules"},
		{"items in a list", 2, func(n int) string {
			return "let $x = " + series(limit.Terms, "k#:v", ", ") + "\n" + lines(n, "required: a ^ $x per t#")
		},
			4, 11, "more than 2048 items"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, withPod := range []bool{false, true} {
				if found := checked(c.rules(c.most), withPod); slices.ContainsFunc(found, isLimit) {
					t.Errorf("at the limit: %v", found[slices.IndexFunc(found, isLimit)])
				}
				found := slices.DeleteFunc(checked(c.rules(c.most+1), withPod), func(d diag.Diagnostic) bool { return !isLimit(d) })
				if len(found) != 1 || found[0].Span.Line() != c.line || found[0].Span.Column() != c.column || !strings.Contains(found[0].Message, c.message) {
					t.Errorf("past the limit: got %v, want %q at %d:%d", found, c.message, c.line, c.column)
				}
			}
		})
	}
}

func TestSelectorStepsAreSharedByAFile(t *testing.T) {
	list := "let $x = " + series(5000, "n#", ", ") + "\n"
	found := checked(list+lines(1000, "required: a# ^ $x"), false)
	if len(found) != 1 || !isLimit(found[0]) || !strings.Contains(found[0].Message, "steps") || found[0].Span.Text() != "$x" {
		t.Fatalf("got %v, want one limit on steps at a use of $x", found)
	}
	if before := checked(list+lines(found[0].Span.Line()-2, "required: a# ^ $x"), false); before.HasErrors() {
		t.Errorf("the lines before it: %v", before)
	}
}

func BenchmarkHostileRules(b *testing.B) {
	for _, c := range []struct{ name, rules string }{
		{"and", "required: a ^ " + series(15000, "k#:v", " and ")},
		{"bad", lines(limit.RuleLines, "x")},
		{"products", lines(200, "required: a# ^ "+series(10, "(k#:v, j#:v)", " and "))},
		{"nodes", series(200, strings.ReplaceAll(lines(40, "required: a? @ k#:1, j#:1"), "?", "#"), "")},
		{"topologies", lines(20000, "required: a ^ b# per k#")},
		{"tolerations", lines(20000, "required: a tolerates t#")},
		{"negation", "required: a @ not (" + series(900, "k#:v and j#:v", ", ") + ")"},
		{"doubling", "let $v0 = a:1, b:1\n" + lines(40, "let $v+ = $v# and (a#:1, b#:1)") + "required: a ^ $v40"},
		{"list", "let $x = " + series(10000, "n#", ", ") + "\n" + lines(10000, "required: $x ^ $x, m#")},
		{"sweeping", lines(400, "required: * ^ self per k#") + lines(10000, "required: a# & a+")},
		{"self", "required: " + series(10000, "n#", ", ") + " ^ self, " + series(900, "k#:v", ", ")},
		{"undefined", lines(20000, "let $v# = a#, $u#")},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				checked(c.rules, false)
				checked(c.rules, true)
			}
		})
	}
}

package docs_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/operator"
)

var update = flag.Bool("update", false, "write the table of kinds into kinds.md")

func inCode(words []string) string {
	return strings.Join(xslices.Map(xslices.Unique(words), func(word string) string { return "`" + word + "`" }), ", ")
}

func selfOf(site kube.Site) string {
	own := xslices.Filter(site.OperatorLabels, func(l kube.Label) bool { return l.IsSelf })
	text := inCode(xslices.Map(own, func(l kube.Label) string { return l.Key }))
	switch {
	case len(site.DerivedLabels) > 0:
		return "see [Kuscia](kuscia.md)"
	case site.SelfByRevision:
		return "its pod labels, else " + text + " of the same cluster"
	case site.SelfByUser:
		return "its pod labels, else " + text
	}
	return text
}

func kindsTable() string {
	rows := []string{"| Kind | API group | Placement under | Counted by | `self` |", "|---|---|---|---|---|"}
	for _, k := range slices.Concat(kube.Kinds, operator.Kinds, kuscia.Kinds) {
		for _, site := range xslices.Filter(k.Sites, func(s kube.Site) bool { return !s.NoPods && s.Fields != nil }) {
			counts := inCode(xslices.Map(site.Replicas.Counts(), func(p kube.Path) string { return strings.TrimPrefix(strings.Join(p.Keys, "."), "spec.") }))
			switch {
			case k.OnePerNode:
				counts = "the nodes"
			case k.Bare || k.Blueprint:
				counts = ""
			}
			path := strings.Trim(strings.Join(append([]string{site.Path}, site.Placement.Keys...), "."), ".")
			rows = append(rows, fmt.Sprintf("| %s | %s | `%s` | %s | %s |", k.Name, k.Groups[0], path, counts, selfOf(site)))
		}
	}
	return strings.Join(rows, "\n") + "\n"
}

func TestTheTableOfKindsIsCurrent(t *testing.T) {
	page, err := os.ReadFile("kinds.md")
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`(?m)^\| Kind \|.*\n(\|.*\n)*`).ReplaceAllLiteralString(string(page), kindsTable())
	if *update {
		err = os.WriteFile("kinds.md", []byte(want), 0o600)
	} else if want != string(page) || !strings.Contains(want, "| CephCluster |") {
		t.Error("the table in kinds.md is stale; run: go test ./docs -run Kinds -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

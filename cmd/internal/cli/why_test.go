package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/test/testdump"
)

func crowdedCluster(nodes, pending int, isFull bool) string {
	var text strings.Builder
	_ = testdump.Crowded{Nodes: nodes, Pending: pending, IsFull: isFull}.Write(&text) // a Builder does not fail
	return text.String()
}

func TestWhyFitsManyNodesOnAScreen(t *testing.T) {
	cluster := crowdedCluster(300, 1, false)
	var text, document strings.Builder
	Main([]string{"why", "--cluster", "-"}, strings.NewReader(cluster), &text, &text)
	for _, want := range []string{"and 500m to 900m is free", "for example, w0-5f6b7c8d9-", "counted by reason", "- move w"} {
		if !strings.Contains(text.String(), want) || strings.Count(text.String(), "\n") > 50 {
			t.Fatalf("want 50 lines at most, with %q:\n%s", want, &text)
		}
	}
	Main([]string{"why", "--cluster", "-", "--format", "json"}, strings.NewReader(cluster), &document, &document)
	var answer whyJSON
	if err := json.Unmarshal([]byte(document.String()), &answer); err != nil || len(answer.Pods) != 1 || len(answer.Pods[0].Nodes) != 300 {
		t.Errorf("the JSON lacks nodes: %v", err)
	}
}

// BenchmarkWhy reads 1,000 nodes and 30,000 pods, and explains Pending pods of which no two are alike.
func BenchmarkWhy(b *testing.B) {
	for _, form := range []string{"terse", "full"} {
		for _, pending := range []int{1, 100, 400} {
			b.Run(fmt.Sprint(form, "/", pending, "-pending"), func(b *testing.B) {
				cluster := crowdedCluster(1000, pending, form == "full")
				b.ReportAllocs()
				for b.Loop() {
					var complaints strings.Builder
					if exit := Main([]string{"why", "--cluster", "-"}, strings.NewReader(cluster), io.Discard, &complaints); exit != exitFound || complaints.Len() > 0 {
						b.Fatal(exit, &complaints)
					}
				}
				b.ReportMetric(float64(len(cluster))/1e6, "MB")
			})
		}
	}
}

// BenchmarkDrain takes the same dump, with a budget for each Deployment.
func BenchmarkDrain(b *testing.B) {
	var cluster strings.Builder
	cluster.WriteString(crowdedCluster(1000, 0, true))
	for i := range 1000 {
		fmt.Fprintf(&cluster, "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: w%d, namespace: shop}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: w%[1]d}}}}\n", i)
	}
	for b.Loop() {
		var out strings.Builder
		Main([]string{"plan", "--drain", "--cluster", "-"}, strings.NewReader(cluster.String()), &out, &out)
		isAnswered := strings.Contains(out.String(), "drained in turn.\n") || strings.Contains(out.String(), "[stuck-drain]")
		if !isAnswered || strings.Contains(out.String(), "[search-budget]") {
			b.Fatal(out.String()[:2000])
		}
		b.ReportMetric(float64(strings.Count(out.String(), "[stuck-drain]")), "stuck")
	}
}

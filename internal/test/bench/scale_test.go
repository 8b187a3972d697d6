//go:build linux || darwin

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

// BenchmarkTenfold runs each case on some input and on ten times as much, and reports the ratio of the times.
func BenchmarkTenfold(b *testing.B) {
	for _, c := range []struct {
		name      string
		workloads int
		rules     func(workloads int) string
	}{
		{"one-rule", 10_000, func(int) string { return "required: kind(Deployment) ^ self\n" }},
		{"a-rule-to-ten-workloads", 1_000, manyRules},
	} {
		for _, command := range []string{"compile", "check"} {
			var small float64
			for _, workloads := range []int{c.workloads, 10 * c.workloads} {
				b.Run(fmt.Sprint(c.name, "/", command, "/", workloads), func(b *testing.B) {
					in := newInput(b, 1, workloads)
					must(b, os.WriteFile(filepath.Join(in.dir, "SCFile"), []byte(c.rules(workloads)), 0o600))
					edits := 0
					if command == "compile" {
						edits = workloads
					}
					seconds := in.time(b, edits, testenv.Command(b, "sclc"), command, "SCFile", in.files[0])
					if workloads == c.workloads {
						small = seconds
					} else if small > 0 {
						b.ReportMetric(seconds/small, "times-as-long")
					}
				})
			}
		}
	}
}

// manyRules gives each workload one required term: toward a service of its own team, or away from one.
func manyRules(workloads int) string {
	var text strings.Builder
	for rule := range workloads / 10 {
		names := make([]string, 10)
		for i := range names {
			names[i] = fmt.Sprint("service-", 10*rule+i)
		}
		relation := "^ self"
		if rule%2 == 1 {
			relation = fmt.Sprintf("& service-%d per zone in *", 10*rule-1)
		}
		fmt.Fprintf(&text, "required: %s %s\n", strings.Join(names, ", "), relation)
	}
	return text.String()
}

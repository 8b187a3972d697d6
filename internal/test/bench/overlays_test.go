//go:build linux || darwin

package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

const overlay = `namespace: %[1]s
namePrefix: %[1]s-
resources: [../in]
labels:
- {includeSelectors: true, pairs: {env: %[1]s}}
patches:
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: service-0, namespace: team-0}
    spec: {replicas: 9}
`

// BenchmarkOverlays times a base with some overlays. Each row gives its time as a multiple of that of "kustomize build"
// on every overlay in turn. The rule changes every workload, so sclc builds each overlay twice.
func BenchmarkOverlays(b *testing.B) {
	for _, size := range []struct{ overlays, workloads int }{{1, 10}, {3, 10}, {10, 50}} {
		in := newInput(b, size.workloads, 1)
		resources := strings.ReplaceAll(strings.Join(in.files, ", "), "in/", "")
		must(b, os.WriteFile(filepath.Join(in.dir, "in", "kustomization.yaml"), []byte("resources: ["+resources+"]\n"), 0o600))
		var builds [][]string
		for i := range size.overlays {
			name := fmt.Sprintf("env%d", i)
			must(b, os.Mkdir(filepath.Join(in.dir, name), 0o700))
			must(b, os.WriteFile(filepath.Join(in.dir, name, "kustomization.yaml"), fmt.Appendf(nil, overlay, name), 0o600))
			builds = append(builds, []string{testenv.Program(b, "kustomize"), "build", name})
		}
		var kustomizeSeconds float64
		row := func(name string, commands ...[]string) {
			b.Run(fmt.Sprintf("%dx%d/%s", size.overlays, size.workloads, name), func(b *testing.B) {
				for b.Loop() {
					for _, words := range commands {
						cmd := exec.Command(words[0], words[1:]...)
						cmd.Dir = in.dir
						if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "not-built") {
							b.Fatalf("%s: %v\n%s", words, err, out)
						}
					}
				}
				if seconds := b.Elapsed().Seconds() / float64(b.N); name == "kustomize" {
					kustomizeSeconds = seconds
				} else if kustomizeSeconds > 0 {
					b.ReportMetric(seconds/kustomizeSeconds, "of-kustomize's-time")
				}
			})
		}
		row("kustomize", builds...)
		row("check", []string{testenv.Command(b, "sclc"), "check", "."})
		row("check-rules", []string{testenv.Command(b, "sclc"), "check", "SCFile", "."})
		row("compile", []string{testenv.Command(b, "sclc"), "compile", "."})
	}
}

//go:build linux || darwin

package bench_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

// BenchmarkImport times import beside check, on 10,000 workloads with hand-written affinity. Only in the first case
// does check have something to report, which is a note on each workload.
func BenchmarkImport(b *testing.B) {
	const recreate = "  strategy:\n    type: Recreate\n"
	for _, c := range []struct {
		name, strategy, affinity string
		terms                    int // of each workload
	}{
		{"apart-with-notes", "", apart, 1},
		{"apart", recreate, apart, 1},
		{"apart-in-a-pool", recreate, apart + inPool, 2},
		{"apart-and-a-rule-each", recreate, apart + nearNext, 2},
	} {
		b.Run(c.name, func(b *testing.B) {
			format := strings.NewReplacer("  selector:\n", c.strategy+"  selector:\n", "      containers:\n", "      affinity:\n"+c.affinity+"      containers:\n").Replace(deployment)
			in, sclc := newInputOf(b, format, 1, 10_000), testenv.Command(b, "sclc")
			var check float64
			b.Run("check", func(b *testing.B) { check = in.time(b, 0, sclc, "check", in.files[0]) })
			b.Run("import", func(b *testing.B) {
				seconds := in.time(b, 0, sclc, "import", in.files[0])
				rules, err := os.ReadFile(filepath.Join(in.dir, "output"))
				must(b, err)
				if named := bytes.Count(rules, []byte("service-")); named < c.terms*in.workloads {
					b.Fatalf("the rules name a workload %d times, want at least %d", named, c.terms*in.workloads)
				}
				if check > 0 {
					b.ReportMetric(seconds/check, "times-check")
				}
			})
		})
	}
}

// These take the arguments of deployment.
const (
	apart = `        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  app: service-%[1]d
              topologyKey: kubernetes.io/hostname
`
	inPool = `        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: pool
                    operator: In
                    values: [pool-%[3]d]
`
	nearNext = `        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app: service-%[4]d
                topologyKey: topology.kubernetes.io/zone
`
)

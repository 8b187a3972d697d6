//go:build linux || darwin

package bench_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/sclc/sclc/internal/test/testdump"
	"github.com/sclc/sclc/internal/test/testenv"
)

var dumpPods = flag.Int("dump-pods", 30_000, "the pods in the dump of BenchmarkDump")

// oddPod has annotations that are hard to scan, and an anchor, which keeps this one item from the scanner.
const oddPod = `- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      mood: "\U0001F642"
      notes: |2

        after a blank line
    name: &name odd
  spec:
    containers: [{name: *name,
      image: odd}]
    nodeName: node-1
`

// BenchmarkDump reads a cluster with one Pending pod, as kubectl prints it. Its peak is also given as a share of 30 MiB
// plus twice the input.
func BenchmarkDump(b *testing.B) {
	for _, shape := range []struct {
		format   string
		replicas int
	}{{"yaml", 30}, {"json", 30}, {"yaml", 3}} {
		b.Run(fmt.Sprintf("%s/%d replicas", shape.format, shape.replicas), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "cluster."+shape.format)
			file, err := os.Create(path)
			must(b, err)
			cluster := testdump.Crowded{
				Nodes: *dumpPods / 30, Replicas: shape.replicas, Pending: 1, HasOwners: true, IsFull: true, IsJSON: shape.format == "json", Odd: oddPod,
			}
			must(b, errors.Join(cluster.Write(file), file.Close()))
			b.Run("why", func(b *testing.B) { readDump(b, path, "add a node like", "why", "--cluster") })
			b.Run("plan", func(b *testing.B) { readDump(b, path, "lower the requests", "plan", "--cluster") })
			b.Run("check", func(b *testing.B) { readDump(b, path, `"workloads": `, "check", "--format", "json") })
		})
	}
}

func readDump(b *testing.B, path, want string, args ...string) {
	info, err := os.Stat(path)
	must(b, err)
	b.SetBytes(info.Size())
	program := testenv.Command(b, "sclc")
	var peak int64
	var cpu float64
	for b.Loop() {
		cmd := exec.Command(program, append(args, path)...)
		if out, err := cmd.CombinedOutput(); !bytes.Contains(out, []byte(want)) {
			b.Fatalf("want %q: %v\n%.2000s", want, err, out)
		}
		peak, cpu = max(peak, peakBytes(cmd.ProcessState)), cpu+(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()
	}
	b.ReportMetric(cpu/float64(b.N), "cpu-s")
	b.ReportMetric(float64(info.Size())/(1<<20), "input-MiB")
	b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
	b.ReportMetric(float64(peak)/float64(30<<20+2*info.Size()), "of-bound")
}

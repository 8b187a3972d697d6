//go:build linux || darwin

// Package bench_test times sclc beside other tools, each as a process that makes the same edit: one
// anti-affinity term on every Deployment.
//
//	go test ./internal/test/bench -bench . -benchtime 5x
//
// Beside time and MB/s, each row has its peak memory, what that is beyond three times the input, and its speed as a
// multiple of yq's if yq has run too.
package bench_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/sclc/sclc/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

const (
	rules  = "required: kind(Deployment) ^ batch\n"
	field  = "requiredDuringSchedulingIgnoredDuringExecution"
	term   = `{"labelSelector": {"matchExpressions": [{"key": "app", "operator": "In", "values": ["batch"]}]}, "topologyKey": "kubernetes.io/hostname"}`
	yqEdit = `(select(.kind == "Deployment") | .spec.template.spec.affinity.podAntiAffinity.` + field + `) += [` + term + `]`

	kustomization = `resources: [in/0000.yaml]
patches:
- target: {kind: Deployment}
  patch: '[{"op": "add", "path": "/spec/template/spec/affinity", "value": {"podAntiAffinity": {"` + field + `": [` + term + `]}}}]'
`
)

func BenchmarkStream(b *testing.B) {
	in := newInput(b, 1, 10_000)
	in.compare(b, in.files[0])
	b.Run("copy", func(b *testing.B) { in.time(b, 0, "cat", in.files[0]) })
}

// BenchmarkKustomize has a shorter stream, to keep kustomize's run short.
func BenchmarkKustomize(b *testing.B) {
	in := newInput(b, 1, 1_000)
	in.compare(b, in.files[0])
	must(b, os.WriteFile(filepath.Join(in.dir, "kustomization.yaml"), []byte(kustomization), 0o600))
	b.Run("kustomize", func(b *testing.B) { in.time(b, in.workloads, testenv.Program(b, "kustomize"), "build", ".") })
}

func BenchmarkFolder(b *testing.B) { newInput(b, 1_000, 1).compare(b, "in") }

// BenchmarkSmallFile takes turns between the two, since a few milliseconds drift with the machine.
func BenchmarkSmallFile(b *testing.B) {
	in := newInput(b, 1, 1)
	commands := [][]string{{testenv.Command(b, "sclc"), "compile", "SCFile", in.files[0]}, {testenv.Program(b, "yq"), yqEdit, in.files[0]}}
	var times [2][]float64
	for b.Loop() {
		for range 100 {
			for i, words := range commands {
				cmd, start := exec.Command(words[0], words[1:]...), time.Now()
				cmd.Dir = in.dir
				must(b, cmd.Run())
				times[i] = append(times[i], time.Since(start).Seconds()*1000)
			}
		}
	}
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	b.ReportMetric(median(times[0]), "sclc-ms")
	b.ReportMetric(median(times[1]), "yq-ms")
	b.ReportMetric(median(times[0])/median(times[1]), "of-yq's-time")
}

type input struct {
	dir       string
	files     []string
	size      int64
	workloads int
	yqSeconds float64
}

// newInput never holds much in memory: a child's peak counts from its parent's size at the fork.
func newInput(b *testing.B, files, perFile int) *input {
	return newInputOf(b, deployment, files, perFile)
}

// newInputOf takes a format like deployment.
func newInputOf(b *testing.B, format string, files, perFile int) *input {
	in := &input{dir: b.TempDir()}
	must(b, os.Mkdir(filepath.Join(in.dir, "in"), 0o700))
	must(b, os.WriteFile(filepath.Join(in.dir, "SCFile"), []byte(rules), 0o600))
	for i := range files {
		in.files = append(in.files, fmt.Sprintf("in/%04d.yaml", i))
		file, err := os.Create(filepath.Join(in.dir, in.files[i]))
		must(b, err)
		for range perFile {
			n, err := fmt.Fprintf(file, format, in.workloads, in.workloads%40, 1+in.workloads%5, in.workloads+40)
			must(b, err)
			in.size += int64(n)
			in.workloads++
		}
		must(b, file.Close())
	}
	return in
}

func (in *input) compare(b *testing.B, path string) {
	b.Run("yq", func(b *testing.B) {
		yq := testenv.Program(b, "yq")
		if version, _ := exec.Command(yq, "--version").Output(); !bytes.Contains(version, []byte("mikefarah")) {
			testenv.Skip(b, "the yq on PATH is not the Go program but its Python namesake")
		}
		in.yqSeconds = in.time(b, in.workloads, yq, append([]string{yqEdit}, in.files...)...)
	})
	b.Run("sclc", func(b *testing.B) { in.time(b, in.workloads, testenv.Command(b, "sclc"), "compile", "SCFile", path) })
}

// time returns the seconds that a run takes, having checked that it makes so many edits.
func (in *input) time(b *testing.B, edits int, program string, args ...string) float64 {
	output := filepath.Join(in.dir, "output")
	var peak int64
	b.SetBytes(in.size)
	for b.Loop() {
		b.StopTimer() // to free the last run's output is no part of this one
		must(b, os.RemoveAll(output))
		out, err := os.Create(output)
		must(b, err)
		b.StartTimer()
		var complaints bytes.Buffer
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = in.dir, out, &complaints
		if err := errors.Join(cmd.Run(), out.Close()); err != nil {
			b.Fatalf("%s: %v\n%s", program, err, &complaints)
		}
		peak = max(peak, peakBytes(cmd.ProcessState))
	}
	if got := countEdits(b, output); got != edits {
		b.Fatalf("%s made %d edits, want %d", program, got, edits)
	}
	seconds := b.Elapsed().Seconds() / float64(b.N)
	b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
	b.ReportMetric(float64(peak-3*in.size)/(1<<20), "MiB-past-3x-input")
	if in.yqSeconds > 0 {
		b.ReportMetric(in.yqSeconds/seconds, "times-yq")
	}
	return seconds
}

func peakBytes(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

func countEdits(b *testing.B, path string) (count int) {
	file, err := os.Open(path)
	must(b, err)
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		count += bytes.Count(lines.Bytes(), []byte(field))
	}
	must(b, errors.Join(lines.Err(), file.Close()))
	return count
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// deployment takes a service's number, its team's, its replicas, and the number of the team's next service.
const deployment = `---
# Owned by team %[2]d.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: service-%[1]d
  namespace: team-%[2]d
  labels:
    app: service-%[1]d
  annotations:
    description: "Answers requests for part %[1]d of the catalogue"
spec:
  replicas: %[3]d
  selector:
    matchLabels:
      app: service-%[1]d
  template:
    metadata:
      labels:
        app: service-%[1]d
        team: team-%[2]d
    spec:
      serviceAccountName: service-%[1]d
      containers:
        - name: server
          image: catalogue/service-%[1]d:1.%[3]d.0 # set by the release job
          args: ["--port=8080", "--config=/etc/service/config.toml"]
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: LOG_LEVEL
              value: info
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: database-%[2]d
                  key: url
          resources:
            requests:
              cpu: 250m
              memory: 256Mi
            limits:
              memory: 512Mi
          readinessProbe:
            httpGet:
              path: /ready
              port: http
            periodSeconds: 10
          volumeMounts:
            - name: config
              mountPath: /etc/service
      volumes:
        - name: config
          configMap:
            name: service-%[1]d
`

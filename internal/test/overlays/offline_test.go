package overlays_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

// Each of these would have kustomize fetch URL or run PROGRAM.
var reachingOut = map[string]string{
	"resource":       "resources: [URL/a.yaml]",
	"base":           "bases: [URL/repo.git]",
	"component":      "components: [URL/repo.git//part]",
	"patch":          "patches: [{path: URL/p.yaml}]",
	"merge patch":    "patchesStrategicMerge: [URL/p.yaml]",
	"JSON patch":     "patchesJson6902: [{path: URL/p.yaml, target: {kind: Pod, name: a}}]",
	"generator file": "configMapGenerator: [{name: a, files: [key=URL/a]}]",
	"generator env":  "secretGenerator: [{name: a, envs: [URL/a]}]",
	"replacement":    "replacements: [{path: URL/r.yaml}]",
	"schema":         "openapi: {path: URL/schema.json}",
	"crd":            "crds: [URL/crd.json]",
	"configuration":  "configurations: [URL/c.yaml]",
	"transformer":    "transformers: [URL/t.yaml]",
	"builtin plugin": `transformers: ["{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL/p.yaml'}"]`,
	"chart":          "helmCharts: [{name: a, repo: URL}]",
	"function":       `transformers: ["{apiVersion: v1, kind: Fn, metadata: {name: a, annotations: {config.kubernetes.io/function: 'exec: {path: PROGRAM}'}}}"]`,
}

func TestNoBuildReachesTheNetworkOrRunsAProgram(t *testing.T) {
	t.Parallel()
	sclc := testenv.Command(t, "sclc")
	for name, kustomization := range reachingOut {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
			defer server.Close()
			dir := t.TempDir()
			program, trace := filepath.Join(dir, "program"), filepath.Join(dir, "ran")
			for path, text := range map[string]string{
				program:                                  fmt.Sprintf("#!/bin/sh\n: > %q\n", trace),
				filepath.Join(dir, "kustomization.yaml"): strings.NewReplacer("URL", server.URL, "PROGRAM", filepath.ToSlash(program)).Replace(kustomization),
			} {
				if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			out, err := exec.Command(sclc, "check", dir).CombinedOutput()
			if err != nil || strings.Count(string(out), "[not-built]") != 1 || !strings.Contains(string(out), "reaches no network") {
				t.Errorf("want one note that says why it is not built; got %v:\n%s", err, out)
			}
			if _, err := os.Stat(trace); err == nil || requests.Load() > 0 {
				t.Errorf("%d requests; the program ran: %t", requests.Load(), err == nil)
			}
		})
	}
}

package tree

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

// printable drops the characters that kubectl itself cannot print as YAML.
func printable(r rune) rune {
	if 0x7f <= r && r < 0xa0 || r == 0xfffe || r == 0xffff {
		return -1
	}
	return r
}

func TestRealDumpIsScannedByItem(t *testing.T) {
	kubectl, cluster := testenv.Program(t, "kubectl"), testcluster.Get(t)
	const pods = 60
	want := map[string]map[string]string{}
	for n := range pods {
		pod := corev1.Pod{Spec: corev1.PodSpec{NodeName: "node-1", Containers: []corev1.Container{{Name: "main", Image: "app"}}}}
		pod.APIVersion, pod.Kind, pod.Name = "v1", "Pod", fmt.Sprint("pod-", n)
		pod.Annotations = map[string]string{strings.Repeat("long.", 30) + "example.com/key": "\n  😀\n"}
		for i := range 8 {
			pod.Annotations[fmt.Sprint("note-", i)] = strings.Map(printable, awkwardText.Example(n*8+i))
		}
		text, _ := json.Marshal(pod)
		if err := cluster.Create(text); err != nil {
			t.Fatal(err)
		}
		want[pod.Name] = pod.Annotations
	}
	for _, format := range []string{"yaml", "json"} {
		dump, err := exec.Command(kubectl, "get", "pods", "--kubeconfig", cluster.Kubeconfig(), "--show-managed-fields", "-o", format).Output()
		parts := Parts(&diag.Source{Text: string(dump)})
		if err != nil || len(parts) != pods {
			t.Fatalf("%s: %d parts: %v", format, len(parts), err)
		}
		for _, p := range parts {
			var doc Doc
			if doc.ParsePart(p) != nil || !doc.JSON && len(doc.values) > 0 { // only yaml.v3 stores values
				t.Fatalf("a fast reader gives up on:\n%s", p.Text())
			}
			meta := doc.ListItems()[0].Get("metadata")
			if want[meta.Get("name").Text()] == nil || meta.Get("managedFields").Len() == 0 {
				t.Fatalf("this is none of the pods:\n%s", p.Text())
			}
			for key, value := range want[meta.Get("name").Text()] {
				if got := meta.Get("annotations", key).Text(); got != value {
					t.Errorf("%s: %s is %q, want %q", format, key, got, value)
				}
			}
		}
	}
}

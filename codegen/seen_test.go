package codegen_test

import (
	"reflect"
	"testing"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

func TestOutputLeavesOutTheTemplatesOfAChart(t *testing.T) {
	file, _ := parser.Parse("SCFile", []byte("required: * tolerates spot, batch"))
	program, _ := sema.Analyze(file)
	pod := []byte("apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\nspec:\n  containers: []\n")
	out, found := codegen.Compile(program, []sema.Manifest{
		{Name: "pod.yaml", Data: pod, InFolder: true},
		{Name: "static.yaml", Data: pod, InFolder: true, Chart: "../Chart.yaml"},
	}, codegen.Options{})
	if out == nil {
		t.Fatal(found)
	}
	want := sema.Seen{Files: 1, Workloads: 1, Constraints: 2, Skipped: []sema.Skipped{{File: "static.yaml", Reason: sema.Template}}}
	if !reflect.DeepEqual(out.Seen, want) || len(out.Files) != 1 || out.Files[0].Name != "pod.yaml" {
		t.Errorf("saw %+v, and gave %v", out.Seen, out.Files)
	}
}

package codegen_test

import (
	"fmt"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

func ExampleCompile() {
	file, found := parser.Parse("SCFile", []byte("required: web tolerates gpu"))
	program, more := sema.Analyze(file)
	if found.Add(more...); found.HasErrors() {
		fmt.Println(found)
		return
	}
	pod := sema.Manifest{Name: "pod.yaml", Data: []byte(`apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {app: web}
spec:
  containers:
  - {name: web, image: nginx} # stays as it is
`)}
	out, found := codegen.Compile(program, []sema.Manifest{pod}, codegen.Options{})
	if found.HasErrors() {
		fmt.Println(found)
		return
	}
	fmt.Printf("%s", out.Bytes())
	// Output:
	// apiVersion: v1
	// kind: Pod
	// metadata:
	//   name: web
	//   labels: {app: web}
	// spec:
	//   containers:
	//   - {name: web, image: nginx} # stays as it is
	//   tolerations:
	//   - key: gpu # sclc:generated
	//     operator: Exists
}

package sema_test

import (
	"context"
	"fmt"

	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

func ExampleAnalyze() {
	file, _ := parser.Parse("SCFile", []byte("preferred:101 web & cache"))
	_, found := sema.Analyze(file)
	fmt.Println(found[0])
	// Output: SCFile:1:11: error: a weight goes from 1 to 100, and this is 101 [invalid-number]
}

func ExampleCheck() {
	file, _ := parser.Parse("SCFile", []byte("required: web ^ self"))
	program, _ := sema.Analyze(file)
	pod := sema.Manifest{Name: "pod.yaml", Data: []byte("apiVersion: v1\nkind: Pod\nmetadata:\n  labels: {app: web, version: 1.20}\n")}
	for _, d := range sema.Check(program, []sema.Manifest{pod}, sema.Options{}) {
		fmt.Println(d)
	}
	// Output: pod.yaml:4:31: error: the label version must be text, not a number [wrong-type]
}

func ExampleProject_Check() {
	file, _ := parser.Parse("SCFile", []byte("required: web & db\nrequired: db ^ web\n"))
	program, _ := sema.Analyze(file)
	report, err := sema.NewProject(program, nil, sema.Options{}).Check(context.Background())
	if err != nil {
		panic(err)
	}
	for _, constraint := range report.Conflicts[0].Constraints {
		fmt.Printf("line %d: %s\n", constraint.Line(), constraint.Text())
	}
	// Output:
	// line 1: web & db
	// line 2: db ^ web
}

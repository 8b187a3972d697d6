package sema_test

import (
	"strings"
	"testing"

	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

func TestAnIncludeThatWasNotReadIsAnError(t *testing.T) {
	file, _ := parser.Parse("SCFile", []byte("include \"shared\"\nrequired: web ^ $theirs"))
	_, found := sema.Analyze(file)
	if len(found) != 1 || !found.HasErrors() || found[0].Code != "cannot-include" || !strings.Contains(found[0].Help, "parser.ReadIncludes") {
		t.Errorf("got %v", found)
	}
}

func TestATargetLeavesTheProgramAsItWas(t *testing.T) {
	file, _ := parser.Parse("SCFile", []byte("required: web spread"))
	program, _ := sema.Analyze(file)
	for range 2 {
		if old, newest := sema.Check(program, nil, sema.Options{KubeVersion: "1.25"}), sema.Check(program, nil, sema.Options{}); len(old) != 1 || len(newest) != 0 {
			t.Errorf("got %v on 1.25, and %v with no target", old, newest)
		}
	}
}

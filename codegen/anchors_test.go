package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/internal/test/testenv"
)

// sharedList draws a List whose pods share parts of the first one's spec.
func sharedList(t *rapid.T) string {
	specs := []string{`&spec
    affinity: &affinity
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: &terms
          - &term
            matchExpressions: &expressions
            - {key: os, operator: Exists}
    tolerations: &tolerations` + oneOf(t, " []", "", "\n    - key: a", " [{key: a}]")}
	terms := "\n    affinity:\n      nodeAffinity:\n        requiredDuringSchedulingIgnoredDuringExecution:\n          nodeSelectorTerms:"
	for range rapid.IntRange(1, 3).Draw(t, "pods") {
		specs = append(specs, oneOf(t,
			"*spec # why", "\n    <<: *spec", "\n    hostname: h\n    <<: [*spec]", "\n    <<: *spec\n    tolerations: []", "{<<: *spec}", "{affinity: *affinity}",
			"\n    affinity: *affinity\n    tolerations: *tolerations", "\n    affinity:\n      <<: *affinity",
			terms+" *terms", terms+"\n          - *term # why", terms+"\n          - <<: *term", terms+"\n          - matchExpressions: *expressions"))
	}
	text := "apiVersion: v1\nkind: List\nitems:\n"
	for i, spec := range specs {
		text += fmt.Sprintf("- apiVersion: v1\n  kind: Pod\n  metadata: {name: p%d, labels: {app: %s}}\n  spec: %s\n", i, oneOf(t, "web", "other"), spec)
	}
	return strings.TrimSuffix(text, oneOf(t, "", "\n"))
}

func TestAnchorsChangeNoResult(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		in, first, second := sharedList(t), someRules(t), someRules(t)
		expanded := func(rules string) any { return without(object(t, compiled(t, rules, string(asJSON(t, in))))) }
		once := compiled(t, first, in)
		sameData(t, "an edit leaks in\n"+once, without(object(t, once)), expanded(first))
		sameText(t, "not idempotent", compiled(t, first, once), once)
		if twice := compiled(t, second, once); !strings.Contains(in, "spec: {") && !strings.Contains(in, "[{key: a}]") {
			sameEffect(t, twice, compiled(t, second, string(asJSON(t, in))))
		}
	})
}

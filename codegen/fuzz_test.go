package codegen_test

import (
	"testing"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/sema"
)

// FuzzSplice compiles into any text. That may be refused, but what comes out must be taken again, and be final.
func FuzzSplice(f *testing.F) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  labels: {app: web}\n"
	f.Add(pod + "spec:\n  containers:\n  - args:\n    - |+\n      x\n\n  affinity: {} # c\n  tolerations:\n  - key: a # sclc:generated\nstatus: {}")
	f.Add(pod + "x: &a\n  tolerations: &t\n    - key: k\nspec:\n    <<: *a\n    affinity:\n      nodeAffinity:\n        requiredDuringSchedulingIgnoredDuringExecution:\n          nodeSelectorTerms:\n          - matchFields: []\n")
	f.Add(`{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"Pod","metadata":{"uid":"1","labels":{"app":"web"}},"spec":{"nodeName":"n"},"status":{}}]}`)
	f.Add("- name: web\r\n  spec: {containers: []}\r\n---\r\n" + pod + "spec: *x")
	const rules = "required: web ^ self\nrequired: web @ a:1, b:2\nrequired: * and not appimage:* and kind(Pod) tolerates t\n"
	f.Fuzz(func(t *testing.T, in string) {
		sema.Check(nil, []sema.Manifest{{Name: "in.yaml", Data: []byte(in)}}, sema.Options{})
		once, found := tryCompile(rules, in, codegen.Options{})
		if found.HasErrors() {
			return
		}
		if verified, found := tryCompile(rules, in, codegen.Options{InPlace: true}); verified != once {
			t.Fatalf("%q became %q, but in place %q: %v", in, once, verified, found)
		}
		if twice, found := tryCompile(rules, once, codegen.Options{}); found.HasErrors() || twice != once {
			t.Fatalf("%q became %q, then %q: %v", in, once, twice, found)
		}
	})
}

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
	f.Add("# sclc:pods web\na: {} # sclc:pods app:web and b:c\nl:\n- # sclc:pods web\n  tolerations: {}\n  s:\n    t: 1\n    # sclc:pods web\nvalues: | # sclc:pods web\n  affinity: ''\n")
	f.Add(" # sclc:pods web\nb:\n      # sclc:pods web\nc: 1\n")
	f.Add("apiVersion: ceph.rook.io/v1\nkind: CephCluster\nmetadata: {name: c}\nspec:\n  labels: {all: {tier: web}}\n  placement:\n    all: &a\n      podAntiAffinity: {}\n    mon: *a\n")
	f.Add("apiVersion: kafka.strimzi.io/v1\nkind: Kafka\nmetadata: {name: k}\nspec:\n  kafka:\n    template:\n      pod:\n        tolerations:\n        - key: k\n---\n" +
		"apiVersion: kafka.strimzi.io/v1\nkind: KafkaNodePool\nmetadata: {name: p, labels: {app: web, strimzi.io/cluster: k}}\nspec:\n  replicas: 1\n")
	f.Add("apiVersion: postgresql.cnpg.io/v1\nkind: Pooler\nmetadata: {name: p}\nspec:\n  template:\n    metadata: {labels: {app: web}}\n")
	const rules = "required: tier:web ^ self\nrequired: web ^ self\nrequired: web @ a:1, b:2\nrequired: * and not appimage:* and kind(Pod) tolerates t\n"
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

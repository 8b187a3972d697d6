package codegen_test

import (
	"fmt"
	"os/exec"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

// The API server stores no empty list, so the object that a patch meets is not the manifest that it was made from.
func TestAJSONPatchFitsTheLiveObject(t *testing.T) {
	const (
		rules    = "required: shop ^ db\npreferred:5 shop & db\nrequired: shop @ disk:ssd\nrequired: shop tolerates gpu\nrequired: shop spread per zone"
		required = "requiredDuringSchedulingIgnoredDuringExecution"
	)
	cluster, kubectl := testcluster.Get(t), testenv.Program(t, "kubectl")
	for i, fields := range []string{
		"tolerations: [], topologySpreadConstraints: []",
		"tolerations: null, affinity: {}",
		"affinity: {podAffinity: {}, podAntiAffinity: null, nodeAffinity: {}}",
		"affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: []}, podAntiAffinity: {" + required + ": []}}",
		"affinity: {nodeAffinity: {" + required + ": {nodeSelectorTerms: [{matchExpressions: [], matchFields: [{key: metadata.name, operator: In, values: [n1]}]}]}}}",
		"tolerations: &none [], topologySpreadConstraints: *none",
		"tolerations: [{key: mine, operator: Exists}]",
	} {
		manifest := func(name string) string {
			return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  selector: {matchLabels: {app: shop}}
  template: {metadata: {labels: {app: shop}}, spec: {containers: [{name: c, image: i}], %s}}
`, name, fields)
		}
		patched, created := fmt.Sprint("patched-", i), fmt.Sprint("created-", i)
		if err := cluster.Create([]byte(manifest(patched) + "---\n" + compiled(t, rules, manifest(created)))); err != nil {
			t.Fatal(err)
		}
		patch := compileWith(t, rules, manifest(patched), codegen.Options{Emit: codegen.JSONPatch})
		send := exec.CommandContext(t.Context(), kubectl, "--kubeconfig", cluster.Kubeconfig(), "--cache-dir=", "patch", "deployment", patched, "--type=json", "--patch", patch)
		if out, err := send.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", fields, err, out)
			continue
		}
		var got, want appsv1.Deployment
		cluster.Read("/apis/apps/v1/namespaces/default/deployments/"+patched, &got)
		cluster.Read("/apis/apps/v1/namespaces/default/deployments/"+created, &want)
		sameData(t, fields, got.Spec.Template, want.Spec.Template)
	}
}

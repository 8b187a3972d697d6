package codegen_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/sema"
)

func TestFilesKeepTheirEncoding(t *testing.T) {
	by := func(e encoding.Encoding) func(string) string {
		return func(text string) string {
			out, _ := e.NewEncoder().String(text)
			return out
		}
	}
	const rules, in = "required： web ＾ db # 分开\n", "# 网站\n" + webPod
	for name, save := range map[string]func(string) string{
		"BOM": by(unicode.UTF8BOM), "GBK": by(simplifiedchinese.GBK),
		"UTF-16LE": by(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)), "UTF-16BE": by(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"CRLF": strings.NewReplacer("\n", "\r\n").Replace, "CR": strings.NewReplacer("\n", "\r").Replace,
		"no final line end": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"mixed":             strings.NewReplacer("Pod\n", "Pod\r\n").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			out := compiled(t, save(rules), save(in))
			sameText(t, "the result is not that of the plain file", out, save(compiled(t, rules, in)))
			sameText(t, "not given back", compiled(t, "", out), save(in))
		})
	}
}

func TestEveryKindIsPatchedAtItsTemplate(t *testing.T) {
	for kind, body := range map[string]string{
		"v1 PodTemplate":                              "template: @",
		"v1 ReplicationController":                    "",
		"apps/v1 Deployment":                          "",
		"extensions/v1beta1 Deployment":               "",
		"apps/v1 StatefulSet":                         "",
		"apps/v1 DaemonSet":                           "",
		"apps/v1 ReplicaSet":                          "",
		"batch/v1 Job":                                "",
		"batch/v1beta1 CronJob":                       "spec: {jobTemplate: {spec: {template: @}}}",
		"argoproj.io/v1alpha1 Rollout":                "",
		"apps.kruise.io/v1alpha1 CloneSet":            "",
		"apps.kruise.io/v1beta1 StatefulSet":          "",
		"apps.kruise.io/v1alpha1 DaemonSet":           "",
		"apps.openshift.io/v1 DeploymentConfig":       "",
		"serving.knative.dev/v1 Service":              "",
		"keda.sh/v1alpha1 ScaledJob":                  "spec: {jobTargetRef: {template: @}}",
		"ray.io/v1 RayCluster":                        "spec: {headGroupSpec: {template: @}, workerGroupSpecs: [{template: @}, {template: @}]}",
		"kubeflow.org/v1 PyTorchJob":                  "spec: {pytorchReplicaSpecs: {Master: {template: @}, Worker: {template: @}}}",
		"kubeflow.org/v2beta1 MPIJob":                 "spec: {mpiReplicaSpecs: {Launcher: {template: @}}}",
		"kubeflow.org/v1 TFJob":                       "spec: {tfReplicaSpecs: {PS: {template: @}}}",
		"batch.volcano.sh/v1alpha1 Job":               "spec: {tasks: [{template: @}]}",
		"jobset.x-k8s.io/v1alpha2 JobSet":             "spec: {replicatedJobs: [{template: {spec: {template: @}}}]}",
		"leaderworkerset.x-k8s.io/v1 LeaderWorkerSet": "spec: {leaderWorkerTemplate: {leaderTemplate: @, workerTemplate: @}}",
		"example.com/v1 Mine":                         "spec: {pods: [{t: @}]}",
		"example.com/v1 Keyed":                        `spec: {"": @, "0": @}`,
		"v1 PodList":                                  "items: [@, @]",
	} {
		t.Run(kind, func(t *testing.T) {
			apiVersion, kind, _ := strings.Cut(kind, " ")
			with := func(spec string) string {
				template := "{metadata: {labels: {app: web}}, spec: {hostname: h" + spec + "}}"
				return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: web}\n", apiVersion, kind) +
					strings.ReplaceAll(cmp.Or(body, "spec: {template: @}"), "@", template)
			}
			opts := codegen.Options{Options: sema.Options{TemplatePaths: []string{"Mine=spec.pods[].t", "Keyed=spec.*"}}}
			got := compileWith(t, "required: web tolerates gpu", with(""), opts)
			sameText(t, "not patched", got, with(", tolerations: [{key: gpu, operator: Exists}]"))
		})
	}
}

func TestOtherKindsAreLeftAlone(t *testing.T) {
	const template = "metadata: {name: web}\nspec:\n  template:\n    metadata: {labels: {app: web}}\n"
	for _, in := range []string{
		"apiVersion: v1\nkind: Service\n" + template, "apiVersion: example.com/v1\nkind: Deployment\n" + template,
		"apiVersion: argoproj.io/v1alpha1\nkind: Rollout\n" + template + "  workloadRef: {name: w}\n", "", "# nothing\n---\n---\n", "- 1\n", "text",
	} {
		sameText(t, "changed", compiled(t, "required: * tolerates gpu", in), in)
	}
}

func TestRealHelmTemplatesAreRefused(t *testing.T) {
	count := 0
	err := filepath.WalkDir(filepath.Join(testenv.Data(t), "helm-templates"), func(path string, _ os.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		data, err := os.ReadFile(path)
		if _, found := tryCompile("required: * tolerates gpu", string(data), codegen.Options{}); !hasCode(found, "unrendered-template") {
			t.Errorf("%s: %v", path, found)
		}
		count++
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("%d files: %v", count, err)
	}
}

// Two owners must not keep each other's copies of a term alive once its author has changed it.
func TestEditedNodeTermLeavesNoCopies(t *testing.T) {
	text := webPod + "  affinity:\n    nodeAffinity:\n      requiredDuringSchedulingIgnoredDuringExecution:\n        nodeSelectorTerms:\n" +
		"        - matchExpressions:\n          - {key: old, operator: Exists}\n"
	both := func(text string) string {
		text = compiled(t, "required: web @ a:1, b:1", text)
		return compileWith(t, "required: web @ c:1, d:1", text, codegen.Options{Options: sema.Options{Owner: "ops"}})
	}
	edit := strings.NewReplacer("{key: old", "{key: new").Replace
	got, want := both(edit(both(text))), both(edit(text))
	sameEffect(t, got, want)
	if len(got) != len(want) {
		t.Errorf("an old copy stays in:\n%s", got)
	}
}

func TestARuleOutlastsAnotherOwnersEqualOne(t *testing.T) {
	const rules = "required: web ^ db\nrequired: web @ disk:ssd\nrequired: web tolerates gpu"
	ops := codegen.Options{Options: sema.Options{Owner: "ops"}}
	left := compiled(t, "", compileWith(t, rules, compiled(t, rules, webPod), ops))
	sameData(t, "the rules of ops are gone", object(t, left), object(t, compileWith(t, rules, webPod, ops)))
}

func TestFaultsInWorkloadsWithoutRulesAreLeftForCheck(t *testing.T) {
	in := webPod + "  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: {key: a}}]}}}\n"
	sameText(t, "changed", compiled(t, "required: db @ disk:ssd", in), in)
}

func TestAnEndedContextGivesNoOutput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	manifests := []sema.Manifest{{Name: "pod.yaml", Data: []byte("apiVersion: v1\nkind: Pod\nspec: {}\n")}}
	if out, _, err := codegen.CompileContext(ctx, nil, manifests, codegen.Options{}); out != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v and %v", out, err)
	}
}

package plan

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/test/testenv"
)

// siblingPod has choices between bars, of which the first is the usual one. Its number stands for "@".
var siblingPod = []string{
	"apiVersion: v1\nkind: Pod\nmetadata:",
	"  name: web-@|  name: 1@|  generateName: web-|  name: '{{ .Values.name }}'",
	"  uid: u@||  uid: null",
	"|  namespace: other|  deletionTimestamp: now",
	"  annotations: {ip: a@}|  annotations: {helm.sh/hook: test}|  annotations: # sclc:pods a\n    b: c",
	"  labels: {app: web}|  labels: {app: db}|  labels: {app: 1}",
	"  ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]|  ownerReferences: [{kind: DaemonSet, name: web, controller: true}]",
	"spec:",
	"  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-@]}]}]}}}|",
	"  containers:\n  - name: main",
	"    resources: {requests: {cpu: 1}}|    resources: {requests: {cpu: 2}}|    resources: {requests: {cpu: much}}",
	"    volumeMounts: [{name: token-@}]|    ports: [{hostPort: 80}]",
	"  nodeName: node-@|  nodeName: node-0|  nodeName: ''|",
	"  tolerations: [{key: a, operator: Exists}]|  priorityClassName: high",
	"  volumes:\n  - name: token-@",
	"    projected: {}|    ephemeral: {volumeClaimTemplate: {spec: {}}}|    persistentVolumeClaim: {claimName: c@}",
	"status:",
	"  phase: Running|  phase: Pending|  phase: Failed",
	"  conditions: [{type: Ready, status: 'True', at: t@}]|  conditions: [{type: Ready, status: 'False'}]|  conditions: [{type: PodResizePending, reason: Infeasible}]",
	"  containerStatuses:\n  - name: main\n    containerID: c@",
	"    resources: {requests: {cpu: 3}}|    resources: {requests: {cpu: 1}}|    resources: 5|    allocatedResources: {cpu: 4}",
}

func siblingDump(t *rapid.T) string {
	usual := make([]int, len(siblingPod))
	vary := func(choices []int) {
		for _, line := range rapid.SliceOfN(rapid.IntRange(0, len(choices)-1), 0, 2).Draw(t, "lines") {
			choices[line] = rapid.IntRange(0, strings.Count(siblingPod[line], "|")).Draw(t, "choice")
		}
	}
	vary(usual)
	var text strings.Builder
	for n := range 6 {
		choices := append([]int(nil), usual...)
		vary(choices)
		text.WriteString("---\n")
		for i, line := range siblingPod {
			text.WriteString(strings.ReplaceAll(strings.Split(line, "|")[choices[i]], "@", fmt.Sprint(n)) + "\n")
		}
	}
	return text.String()
}

// describePods gives all that is known of each pod once it is read in full, and the signatures that it has before.
func describePods(o *Objects) (all []any) {
	byKind := []func(*workload) string{signatures(kube.Deployment), signatures(staticPod), signatures(&kube.Kind{Numbered: true})}
	for _, pod := range o.workloads {
		for _, signature := range byKind {
			all = append(all, signature(pod))
		}
		full := *pod.inFull()
		full.At.Source.Line(1) // so that the sources are in one state
		all = append(all, full)
	}
	return append(all, o.stamps, fmt.Sprint(o.Found))
}

func TestSiblingsAreAsIfReadInFull(t *testing.T) {
	siblings := 0
	testenv.Check(t, func(r *rapid.T) {
		for range 10 {
			inputs, settings := []driver.Input{{Name: "dump", Data: []byte(siblingDump(r))}}, driver.Settings{Namespace: "shop"}
			got, _ := ReadCluster(t.Context(), inputs, settings)
			want, _ := (&Reader{Namespace: "shop", isCluster: true}).readAsTheyStand(t.Context(), inputs, settings)
			for _, pod := range got.workloads {
				if pod.sibling != nil {
					siblings++
				}
			}
			if got, want := describePods(got), describePods(want); !reflect.DeepEqual(got, want) {
				r.Fatalf("%s\nreads as\n%+v\nwant\n%+v", inputs[0].Data, got, want)
			}
		}
	})
	if siblings < 200 {
		t.Errorf("only %d pods were siblings", siblings)
	}
}

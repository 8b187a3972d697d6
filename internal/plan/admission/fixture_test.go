package admission_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/admission"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func limitRange(namespace, name, items string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: LimitRange, metadata: {namespace: %s, name: %s}, spec: {limits: [%s]}}", namespace, name, items)
}

func quota(namespace, name, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: %s, name: %s}, spec: {%s}}", namespace, name, spec)
}

func priorityClass(name, fields string) string {
	return fmt.Sprintf("{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, %s}", name, fields)
}

func runtimeClass(name, fields string) string {
	return fmt.Sprintf("{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: %s}, handler: h, %s}", name, fields)
}

func pod(namespace, name, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s}, spec: {%s}}", namespace, name, spec)
}

// containers gives a pod one container for each value of "resources".
func containers(resources ...string) string { return containerList("containers", "", resources...) }

func containerList(field, more string, resources ...string) string {
	var items []string
	for i, r := range resources {
		items = append(items, fmt.Sprintf("{name: %c%d, image: i, resources: {%s}%s}", field[0], i, r, more))
	}
	return field + ": [" + strings.Join(items, ", ") + "]"
}

// input is what some documents hold: policies, and at most one workload.
type input struct {
	objects  []admission.Object
	spec     admission.Spec
	workload *ir.Workload
	faults   tree.Faults
}

func read(t *testing.T, documents ...string) (in input) {
	t.Helper()
	var reader manifest.Reader
	for _, text := range documents {
		root, fault := tree.ParseText("m.yaml", text)
		if fault != nil {
			t.Fatalf("%v in %s", fault, text)
		}
		for _, o := range reader.Objects(root, &edit.Patch{}) {
			if object, ok := admission.Read(&reader.Decoder, o, "default"); ok {
				in.objects = append(in.objects, object)
			}
			for _, template := range o.Templates {
				reader.Faults = append(reader.Faults, template.ReadFields("")...)
				in.spec, in.workload = admission.ReadPod(&reader.Decoder, template), template.Workload
			}
		}
	}
	in.faults = reader.Faults
	return in
}

func admit(t *testing.T, stored bool, documents ...string) (admission.Admitted, *ir.Workload) {
	t.Helper()
	in := read(t, documents...)
	if len(in.faults) > 0 {
		t.Fatal(in.faults)
	}
	return admission.New(in.objects).Admit(in.spec, in.workload, stored), in.workload
}

// describe leaves out what is zero, and so gives "" for a pod that asks for nothing.
func describe(f cluster.Footprint) string {
	var words []string
	for name, amount := range f.Requests {
		if amount != 0 {
			words = append(words, fmt.Sprintf("%s=%d", name, amount))
		}
	}
	for _, c := range f.Charges {
		words = append(words, fmt.Sprintf("%s:%s=%d", c.Quota.Name, c.Quota.Resource, c.Amount))
	}
	if f.Priority != 0 {
		words = append(words, fmt.Sprint("priority=", f.Priority))
	}
	if f.NeverPreempts {
		words = append(words, "never-preempts")
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

// tolerations returns those that the pod ends up with, in order.
func tolerations(a admission.Admitted, w *ir.Workload) (all []corev1.Toleration) {
	for _, c := range slices.Concat(w.Constraints, a.Constraints) {
		if c.Toleration != nil && !slices.Contains(a.Superseded, c) {
			all = append(all, *c.Toleration)
		}
	}
	return all
}

func describeTolerations(all []corev1.Toleration) string {
	var words []string
	for _, t := range all {
		word := strings.TrimPrefix(t.Key, "node.kubernetes.io/")
		if t.Operator != corev1.TolerationOpExists {
			word += "=" + t.Value
		}
		if word += ":" + string(t.Effect); t.TolerationSeconds != nil {
			word += fmt.Sprint("/", *t.TolerationSeconds)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

package codegen_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/sema"
)

var kubeVersion = flag.String("kube-version", testcluster.OldVersion, "judge targets by kube-apiserver-`VERSION` on PATH")

const (
	targetDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: cart}
spec:
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart, shard: s1}}
    spec:
      containers: [{name: c, image: i}]
`
	targetPod = "apiVersion: v1\nkind: Pod\nmetadata: {name: cart, labels: {app: cart, shard: s1}}\nspec:\n  containers: [{name: c, image: i}]\n"
)

// oldServer judges what sclc says under the server's own version and plugins.
type oldServer struct {
	*testcluster.Cluster
	version kube.Version
	opts    sema.Options
}

func TestTargetAgainstAnOldServer(t *testing.T) {
	version, err := kube.ParseVersion(*kubeVersion)
	if err != nil {
		t.Fatal(err)
	}
	s := oldServer{testcluster.APIServer(t, *kubeVersion, kube.LimitAntiAffinity), version, sema.Options{Admission: []string{kube.LimitAntiAffinity}}}
	var served struct{ GitVersion string }
	if s.Read("/version", &served); !strings.HasPrefix(served.GitVersion, "v"+version.String()+".") {
		t.Fatalf("the server is %s", served.GitVersion)
	}
	s.opts.KubeVersion = served.GitVersion
	s.testFields(t)
	s.testRules(t)
	s.testAdmission(t)
}

func (s oldServer) testFields(t *testing.T) {
	values := map[string]string{
		"matchLabelKeys": "[shard]", "mismatchLabelKeys": "[shard]", "minDomains": "3",
		"nodeAffinityPolicy": "Ignore", "nodeTaintsPolicy": "Honor", "namespaceSelector": "{matchLabels: {team: pay}}",
	}
	var schema struct {
		Definitions map[string]struct{ Properties map[string]struct{} }
	}
	s.Read("/openapi/v2", &schema)
	for _, f := range kube.Features {
		const common = "labelSelector: {matchLabels: {app: cart}}, topologyKey: kubernetes.io/hostname, %s: %s"
		typeName, holder := "PodAffinityTerm", "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"+common+"}]}}"
		if f.InSpread {
			typeName, holder = "TopologySpreadConstraint", "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "+common+"}]"
		}
		manifest := fmt.Appendf(nil, targetDeployment+"      "+holder+"\n", f.Field, values[f.Field])
		kept := s.keeps(t, manifest)
		found := sema.Check(nil, []sema.Manifest{{Name: "cart.yaml", Data: manifest}}, s.opts)
		if _, refused := errorOf(found, "needs-newer-kubernetes"); refused == kept {
			t.Errorf("%+v: the server keeps it: %t; check says %v", f, kept, found)
		}
		_, known := schema.Definitions["io.k8s.api.core.v1."+typeName].Properties[f.Field]
		if known != (s.version >= f.Known) {
			t.Errorf("%+v: the server's schema has it: %t", f, known)
		}
		t.Logf("%s.%s: known %t, kept %t", typeName, f.Field, known, kept)
	}
}

func (s oldServer) testRules(t *testing.T) {
	for _, rule := range []string{
		"required: cart ^ self", "required: cart ^ self same revision", "preferred:5 cart & db same shard", "required: cart ^ shard:* other shard",
		"required: cart max 1", "required: cart max 2 per zone", "required: cart max 1 same revision",
		"required: cart spread", "preferred: cart spread per zone with tainted", "required: cart spread same revision",
		"required: cart & db in pay, ship", "required: cart & db in team:pay", "required: cart ^ db in *", "required: cart ^ db in not pay",
		"required: cart @ cores > 3", "required: cart tolerates spot:NoExecute for 9",
	} {
		compiled, found := compileFor(rule, targetDeployment, s.opts)
		if compiled != nil {
			if !s.keeps(t, compiled) {
				t.Errorf("%s passes, but the server does not keep:\n%s", rule, compiled)
			}
			continue
		}
		fault, refused := errorOf(found, "needs-newer-kubernetes")
		if regardless, _ := compileFor(rule, targetDeployment, sema.Options{}); !refused || s.keeps(t, regardless) {
			t.Errorf("%s is refused without need: %v", rule, found)
		}
		if offer := offeredRule(fault); offer != "" {
			if compiled, found := compileFor(offer, targetDeployment, s.opts); compiled == nil || !s.keeps(t, compiled) {
				t.Errorf("for %s, the offer %s does not hold: %v", rule, offer, found)
			}
		}
	}
}

// The plugin judges pods alone.
func (s oldServer) testAdmission(t *testing.T) {
	hasMax := !s.version.Lacks(kube.MinDomains)
	for rule, wantsOffer := range map[string]bool{
		"required: cart ^ self per zone": true, "required: cart ^ cart per rack": true, "required: cart ^ db per zone": false,
		"required: cart ^ self per zone in pay": false, "required: cart ^ * per region": false,
		"required: cart ^ self": false, "preferred:9 cart ^ self per zone": false, "required: cart & db per zone": false,
	} {
		regardless, _ := compileFor(rule, targetPod, sema.Options{})
		refusal, refused := errors.AsType[*testcluster.Refusal](s.Create(regardless, testcluster.DryRun))
		if refused && !strings.Contains(refusal.Message, "TopologyKey") {
			t.Fatalf("%s: %v", rule, refusal)
		}
		_, ofRule := compileFor(rule, targetPod, s.opts)
		for _, found := range []diag.List{ofRule, sema.Check(nil, []sema.Manifest{{Name: "cart.yaml", Data: regardless}}, s.opts)} {
			fault, reported := errorOf(found, "refused-by-api")
			offer := offeredRule(fault)
			if reported != refused || (offer != "") != (wantsOffer && hasMax) {
				t.Errorf("%s: the server says %v, and sclc %v, with the offer %q", rule, refusal, found, offer)
			}
			if offer == "" {
				continue
			}
			capped, found := compileFor(offer, targetPod, s.opts)
			if err := s.Create(capped, testcluster.DryRun, testcluster.Strict); err != nil || !strings.Contains(string(capped), "minDomains") {
				t.Errorf("for %s, the offer %s is no cap that the server takes: %v %v", rule, offer, err, found)
			}
		}
	}
}

// keeps reports whether the server stores the placement of a Deployment as it was sent.
func (s oldServer) keeps(t *testing.T, manifest []byte) bool {
	const path = "/apis/apps/v1/namespaces/default/deployments/cart"
	var sent, stored struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	if err := errors.Join(json.Unmarshal(testcluster.Documents(t, manifest)[0], &sent), s.Create(manifest)); err != nil {
		t.Fatalf("%v:\n%s", err, manifest)
	}
	s.Read(path, &stored)
	s.Delete(path)
	a, b := sent.Spec.Template.Spec, stored.Spec.Template.Spec
	return reflect.DeepEqual(a.Affinity, b.Affinity) && reflect.DeepEqual(a.Tolerations, b.Tolerations) &&
		reflect.DeepEqual(a.TopologySpreadConstraints, b.TopologySpreadConstraints)
}

// compileFor returns nil after an error.
func compileFor(rule, manifest string, opts sema.Options) ([]byte, diag.List) {
	out, found := tryCompile(rule, manifest, codegen.Options{Options: opts})
	if out == "" {
		return nil, found
	}
	return []byte(out), found
}

func errorOf(found diag.List, code string) (diag.Diagnostic, bool) {
	if i := slices.IndexFunc(found, func(d diag.Diagnostic) bool { return d.Code == code && d.Severity == diag.Error }); i >= 0 {
		return found[i], true
	}
	return diag.Diagnostic{}, false
}

func offeredRule(d diag.Diagnostic) string {
	return strings.Trim(regexp.MustCompile(`"required: .*"`).FindString(d.Help), `"`)
}

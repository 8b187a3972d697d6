package lint

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	fieldpath "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// The types of Kuscia's CRDs. As in package kuscia, a field without omitempty is required.
type (
	crdObject[Spec any] struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     Spec              `json:"spec"`
	}
	deploymentObject struct {
		crdObject[struct {
			Initiator   string            `json:"initiator"`
			InputConfig string            `json:"inputConfig"`
			Parties     []deploymentParty `json:"parties"`
		}]
		Status json.RawMessage `json:"status,omitempty"`
	}
	deploymentParty struct {
		DomainID          string `json:"domainID"`
		AppImageRef       string `json:"appImageRef"`
		Role              string `json:"role,omitempty"`
		ServiceNamePrefix string `json:"serviceNamePrefix,omitempty"`
		Template          struct {
			Replicas int32          `json:"replicas,omitempty"`
			Strategy strategy       `json:"strategy,omitempty"`
			Spec     kuscia.PodSpec `json:"spec,omitempty"`
		} `json:"template,omitempty"`
	}
	strategy struct {
		Type          string `json:"type,omitempty"`
		RollingUpdate struct {
			MaxSurge       intstr.IntOrString `json:"maxSurge,omitempty"`
			MaxUnavailable intstr.IntOrString `json:"maxUnavailable,omitempty"`
		} `json:"rollingUpdate,omitempty"`
	}
	taskSpec struct {
		Initiator       string `json:"initiator"`
		TaskInputConfig string `json:"taskInputConfig"`
		Parties         []struct {
			DomainID    string `json:"domainID"`
			AppImageRef string `json:"appImageRef"`
		} `json:"parties"`
	}
)

// crdValidator checks what the types of Kuscia's CRDs cannot say.
type crdValidator struct{ found diag.List }

func checkCRD(o *kusciaObject) {
	var v crdValidator
	for _, f := range o.decoder.Faults {
		if f.Cause == tree.MissingKey && f.Key == "workingDir" && o.kind == bareTemplates {
			f.Severity = diag.Warning
			f.Help = "add workingDir: an AppImage with this template is refused without it"
		}
		if f.Cause != tree.MissingKey || f.Key != "service" { // a gRPC probe's service lacks omitempty, and yet is optional
			v.found.Add(f.Diagnostic)
		}
	}
	switch o.kind {
	case appImage, kusciaDeployment:
		v.object(o.Node)
	case bareTemplates:
		v.nullItems(o.Node)
	}
	for _, spec := range o.podSpecs {
		v.podSpec(spec)
	}
	o.found.Add(v.found...)
}

func (v *crdValidator) object(n tree.Node) {
	if version := n.Get("apiVersion"); version.Exists() && version.Str() != kuscia.APIVersion {
		v.found.Add(code.Refused.Error(version.Span(), "Kuscia has no API version %s", spell.Quote(version.Str())).WithHelp("write %s", kuscia.APIVersion))
	}
	v.nullItems(n.Get("spec"))
	var meta metav1.ObjectMeta
	at := n.Get("metadata")
	if at.Kind() != tree.Map || !tree.Decode(&tree.Decoder{}, at, "metadata", &meta) {
		return
	}
	if meta.Name == "" && meta.GenerateName != "" {
		meta.Name = "generated"
	}
	if n.Get("kind").Str() == appImage { // the server clears the namespace of a cluster-scoped object
		meta.Namespace = ""
	}
	for _, fault := range validation.ValidateObjectMeta(&meta, meta.Namespace != "", validation.NameIsDNSSubdomain, fieldpath.NewPath("metadata")) {
		name, _, _ := strings.Cut(strings.TrimPrefix(fault.Field, "metadata."), ".")
		v.found.Add(code.Refused.Error(at.Key(name).Span(), "the API server refuses %s", fault.Field).WithHelp("%s", fault.ErrorBody()))
	}
}

// nullItems reports the only nulls that the API server does not prune.
func (v *crdValidator) nullItems(n tree.Node) {
	for _, value := range n.Entries() {
		v.nullItems(value)
	}
	for _, item := range n.Items() {
		if item.Kind() == tree.Null {
			v.found.Add(code.Refused.Error(item.Span(), "Kuscia's CRD refuses an empty item in a list").WithHelp(`remove it, or write "" for empty text`))
		}
		v.nullItems(item)
	}
}

func (v *crdValidator) affinity(n tree.Node) {
	for _, side := range []tree.Node{n.Get("podAffinity"), n.Get("podAntiAffinity")} {
		for _, term := range append(nodesAt(side, required+"[]"), nodesAt(side, preferred+"[].podAffinityTerm")...) {
			v.tooNew(term, "matchLabelKeys")
			v.tooNew(term, "mismatchLabelKeys")
		}
	}
}

// podSpec checks where the CRD differs from the Kubernetes types that a pod spec was decoded into.
func (v *crdValidator) podSpec(spec tree.Node) {
	v.affinity(spec.Get("affinity"))
	for _, c := range spec.Get("containers").Items() {
		v.tooNew(c.Get("securityContext"), "appArmorProfile")
		for _, env := range c.Get("env").Items() {
			v.tooNew(env.Get("valueFrom"), "fileKeyRef")
			v.quantity(env.Get("valueFrom", "resourceFieldRef", "divisor"))
		}
		for _, port := range c.Get("ports").Items() {
			v.oneOf(port, "protocol", kuscia.Protocols()...)
			v.oneOf(port, "scope", kuscia.Scopes()...)
		}
		v.resources(c.Get("resources"))
	}
}

func (v *crdValidator) tooNew(n tree.Node, name string) {
	if n.Get(name).Exists() {
		v.found.Add(code.UnknownField.Error(n.Key(name).Span(), "Kuscia's CRD has no field %s, though Kubernetes has", name).WithHelp("remove it"))
	}
}

func (v *crdValidator) oneOf(n tree.Node, name string, allowed ...string) {
	if value := n.Get(name); value.Kind() == tree.String && !slices.Contains(allowed, value.Text()) {
		v.found.Add(code.Refused.Error(value.Span(), "Kuscia's CRD refuses the %s %s", name, spell.Quote(value.Text())).
			WithHelp("write %s", spell.List(allowed, "or")))
	}
}

func (v *crdValidator) resources(n tree.Node) {
	for _, name := range []string{"limits", "requests"} {
		for _, amount := range n.Get(name).Entries() {
			v.quantity(amount)
		}
	}
	seen := map[string]bool{}
	for _, claim := range n.Get("claims").Items() {
		v.tooNew(claim, "request")
		name := claim.Get("name").Str()
		if seen[name] {
			v.found.Add(code.Refused.Error(claim.Span(), "Kuscia's CRD refuses a second claim named %s", spell.Quote(name)).WithHelp("remove it"))
		}
		seen[name] = true
	}
}

// quantity reports a quantity that a Pod may have and a custom resource may not.
func (v *crdValidator) quantity(n tree.Node) {
	if _, whole := n.Int(); whole || n.Kind() == tree.Null || !tree.Decode(&tree.Decoder{}, n, "", &resource.Quantity{}) {
		return
	}
	if n.Kind() != tree.String {
		v.found.Add(code.Refused.Error(n.Span(), "Kuscia's CRD takes a quantity only as a whole number or as text").WithHelp("put it in quotes: %q", n.Text()))
	} else if !regexp.MustCompile(`^[-+]?\.?\d\S*$`).MatchString(n.Text()) {
		v.found.Add(code.Refused.Error(n.Span(), "Kuscia's CRD refuses the quantity %s", spell.Quote(n.Text())).WithHelp("write it as 2, 500m or 4Gi, with no spaces"))
	}
}

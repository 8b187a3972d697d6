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
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// In these types, as in package kuscia's, a field without omitempty is required.
type (
	object[Spec any] struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     Spec              `json:"spec"`
	}
	deploymentObject struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			Initiator   string            `json:"initiator"`
			InputConfig string            `json:"inputConfig"`
			Parties     []deploymentParty `json:"parties"`
		} `json:"spec"`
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

// schema checks what the types cannot say about a whole object.
func (l *linter) schema(n tree.Node, meta metav1.ObjectMeta) {
	if version := n.Get("apiVersion"); version.Exists() && version.Str() != kuscia.APIVersion {
		l.Faults.Add(code.Refused.Error(version.Span(), "Kuscia has no API version %s", spell.Quote(version.Str())).WithHelp("write %s", kuscia.APIVersion))
	}
	l.nullItems(n.Get("spec"))
	at := n.Get("metadata")
	if at.Kind() != tree.Map || !tree.Decode(&tree.Decoder{}, at, "metadata", &metav1.ObjectMeta{}) {
		return
	}
	if meta.Name == "" && meta.GenerateName != "" {
		meta.Name = "generated"
	}
	if n.Get("kind").Str() == "AppImage" { // the server clears the namespace of a cluster-scoped object
		meta.Namespace = ""
	}
	for _, fault := range validation.ValidateObjectMeta(&meta, meta.Namespace != "", validation.NameIsDNSSubdomain, field.NewPath("metadata")) {
		name, _, _ := strings.Cut(strings.TrimPrefix(fault.Field, "metadata."), ".")
		l.Faults.Add(code.Refused.Error(at.Key(name).Span(), "the API server refuses %s", fault.Field).WithHelp("%s", fault.ErrorBody()))
	}
}

// nullItems reports the only nulls that the API server does not prune.
func (l *linter) nullItems(n tree.Node) {
	for _, value := range n.Entries() {
		l.nullItems(value)
	}
	for _, item := range n.Items() {
		if item.Kind() == tree.Null {
			l.Faults.Add(code.Refused.Error(item.Span(), "Kuscia's CRD refuses an empty item in a list").WithHelp(`remove it, or write "" for empty text`))
		}
		l.nullItems(item)
	}
}

// podSchema checks where the CRD differs from the Kubernetes types that a pod spec was decoded into.
func (l *linter) podSchema(spec tree.Node) {
	for _, term := range podTerms(spec.Get("affinity")) {
		l.tooNew(term, "matchLabelKeys")
		l.tooNew(term, "mismatchLabelKeys")
	}
	for _, c := range spec.Get("containers").Items() {
		l.tooNew(c.Get("securityContext"), "appArmorProfile")
		for _, env := range c.Get("env").Items() {
			l.tooNew(env.Get("valueFrom"), "fileKeyRef")
			l.quantity(env.Get("valueFrom", "resourceFieldRef", "divisor"))
		}
		for _, port := range c.Get("ports").Items() {
			l.oneOf(port, "protocol", kuscia.Protocols()...)
			l.oneOf(port, "scope", kuscia.Scopes()...)
		}
		l.resources(c.Get("resources"))
	}
	// Kubernetes tags a gRPC probe's service without omitempty, and yet it is optional.
	l.Faults = slices.DeleteFunc(l.Faults, func(f tree.Fault) bool { return f.Cause == tree.MissingKey && f.Key == "service" })
}

func (l *linter) tooNew(n tree.Node, name string) {
	if n.Get(name).Exists() {
		l.Faults.Add(code.UnknownField.Error(n.Key(name).Span(), "Kuscia's CRD has no field %s, though Kubernetes has", name).WithHelp("remove it"))
	}
}

func (l *linter) oneOf(n tree.Node, name string, allowed ...string) {
	if value := n.Get(name); value.Kind() == tree.String && !slices.Contains(allowed, value.Text()) {
		l.Faults.Add(code.Refused.Error(value.Span(), "Kuscia's CRD refuses the %s %s", name, spell.Quote(value.Text())).
			WithHelp("write %s", spell.List(allowed, "or")))
	}
}

func (l *linter) resources(n tree.Node) {
	for _, name := range []string{"limits", "requests"} {
		for _, amount := range n.Get(name).Entries() {
			l.quantity(amount)
		}
	}
	seen := map[string]bool{}
	for _, claim := range n.Get("claims").Items() {
		l.tooNew(claim, "request")
		name := claim.Get("name").Str()
		if seen[name] {
			l.Faults.Add(code.Refused.Error(claim.Span(), "Kuscia's CRD refuses a second claim named %s", spell.Quote(name)).WithHelp("remove it"))
		}
		seen[name] = true
	}
}

// quantity reports a quantity that a Pod may have and a custom resource may not.
func (l *linter) quantity(n tree.Node) {
	if _, whole := n.Int(); whole || n.Kind() == tree.Null || !tree.Decode(&tree.Decoder{}, n, "", &resource.Quantity{}) {
		return
	}
	if n.Kind() != tree.String {
		l.Faults.Add(code.Refused.Error(n.Span(), "Kuscia's CRD takes a quantity only as a whole number or as text").WithHelp("put it in quotes: %q", n.Text()))
	} else if !regexp.MustCompile(`^[-+]?\.?\d\S*$`).MatchString(n.Text()) {
		l.Faults.Add(code.Refused.Error(n.Span(), "Kuscia's CRD refuses the quantity %s", spell.Quote(n.Text())).WithHelp("write it as 2, 500m or 4Gi, with no spaces"))
	}
}

package kube

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
)

// Site is a place in an object that describes one kind of pod: a pod template, or whatever a kind has in its stead.
type Site struct {
	Path string // from the object, with [] for every item of a list and * for every key of a mapping
	Part string // what to call it, before the name of its list item; by default it goes by that or by its key
	When Expr   // whether it makes pods
	*Layout
}

// Layout says where a site keeps each thing. It lacks those whose Path is left out.
type Layout struct {
	Placement Path               // the mapping that holds the placement fields; it starts AtSite
	Fields    map[Field][]string // the keys that lead from there to each
	PodSpec   Path               // a whole Kubernetes pod spec, which gives the requests and the nodeName
	Replicas  Expr               // how many pods run at once
	Namespace Path
	Labels    Path // the mapping of the pods' labels
	Selector  Path // what the controller selects its pods by

	// DerivedLabels are made from other fields. The first is what "self" selects by.
	DerivedLabels []DerivedLabel
	Roles         Path // a list with commas; each role is a value of the label "role"
	NameKey       Path // the key that findings about the workload point at, if not the object's name

	Optional bool      // the workload exists even where the object leaves the site out
	NoPods   bool      // it is linted, and others may inherit from it, but it is no workload
	Unproven bool      // only the user says that it is a pod template
	Platform *Platform // nil if the pods get the placement fields as they are
	Caveats  []Caveat
	Refusal  *Caveat // if the controller refuses placement fields by default

	// What an operator makes of the site.
	UserLabels     []LabelSource // of two with one key, the later wins
	OperatorLabels []Label
	SelfByUser     bool     // if there are any under Labels, those are what "self" selects by
	SelfByRevision bool     // the operator's labels select just these pods only together with the revision label
	Override       []string // from the placement to a pod spec whose lists replace those in Fields
	FillsSpread    string   // a key with which a spread constraint has the operator add self to its selector
	Lacks          string   // how to get the fields that it has no place for
	NeedsContainer bool     // the CRD refuses a PodSpec without the key "containers"
	Defaults       []Default
	Base           *Base
	Containers     []Container
}

type DerivedLabel struct {
	Key  string
	From Path
}

type Field int // as the key of a map, an int is looked up faster than a byte

const (
	NodeSelector Field = iota
	NodeAffinity
	PodAffinity
	PodAntiAffinity
	Tolerations
	TopologySpreadConstraints
)

// Path leads to a node in an object.
type Path struct {
	From Anchor
	Keys []string
}

type Anchor uint8

const (
	Nowhere  Anchor = iota
	AtSite          // the site's own mapping
	AtParent        // the mapping that holds the site
	AtItem          // the innermost list item on the way to the site
	AtObject
	AtLinked // the object that the kind's Link names
)

func (a Anchor) Path(keys ...string) Path { return Path{a, keys} }

// To returns the path to what lies under more keys.
func (p Path) To(keys ...string) Path { return Path{p.From, slices.Concat(p.Keys, keys)} }

func (p Path) IsSet() bool { return p.From != Nowhere }

// Platform is a system that builds the pods itself, and keeps only part of what a pod spec can say.
type Platform struct {
	Name           string
	Lacks          []relation.Kind
	LacksLabelKeys bool   // it has no matchLabelKeys and no mismatchLabelKeys
	OwnSelector    string // if set, it replaces every pod selector by this label, which only the workload's own pods have

	Unsupported, Rewritten code.Code // of the findings about a rule that it lacks a field for, and about a replaced selector
	Advice                 string    // what to write in place of an unsupported rule
	Strategy               string    // where the user sets that of a Deployment which it makes
}

// Refuses reports whether the platform has no field for a relation. The nil Platform has them all.
func (p *Platform) Refuses(r relation.Kind) bool { return p != nil && slices.Contains(p.Lacks, r) }

var PodSpecFields = map[Field][]string{
	NodeSelector:              {"nodeSelector"},
	NodeAffinity:              {"affinity", "nodeAffinity"},
	PodAffinity:               {"affinity", "podAffinity"},
	PodAntiAffinity:           {"affinity", "podAntiAffinity"},
	Tolerations:               {"tolerations"},
	TopologySpreadConstraints: {"topologySpreadConstraints"},
}

// PodTemplate is the layout of a pod template that stands beside its replicas and its selector.
var PodTemplate = &Layout{
	Placement: AtSite.Path("spec"),
	Fields:    PodSpecFields,
	PodSpec:   AtSite.Path("spec"),
	Replicas:  AtParent.Path("replicas").Count(Int(1)),
	Namespace: AtObject.Path("metadata", "namespace"),
	Labels:    AtSite.Path("metadata", "labels"),
	Selector:  AtParent.Path("selector"),
}

// Counted returns a copy of the layout with another number of pods.
func (l Layout) Counted(replicas Expr) *Layout {
	l.Replicas = replicas
	return &l
}

// At returns a site with the layout for each path.
func (l *Layout) At(paths ...string) []Site {
	return xslices.Map(paths, func(path string) Site { return Site{Path: path, Layout: l} })
}

func PodTemplates(paths ...string) []Site { return PodTemplate.At(paths...) }

package storage

import (
	"fmt"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Claims is what a pod or a pod template asks of storage, as it is written.
type Claims struct {
	named     []reference
	templates []template
	unread    []reference // fields that ask for a disk in a way that is not modelled
	devices   diag.Span   // its resourceClaims, if it has any
}

type reference struct {
	name string
	at   diag.Span
}

// template is a claim template, or a generic ephemeral volume.
type template struct {
	reference
	claim     claim
	ephemeral bool
}

var (
	inlineDisks   = []string{"awsElasticBlockStore", "azureDisk", "cinder", "fc", "gcePersistentDisk", "iscsi", "portworxVolume", "rbd", "vsphereVolume"}
	operatorDisks = []string{"storage", "persistence", "volumeClaimTemplate"}
)

// ReadClaims reads a pod or a pod template. The result holds no node of the tree.
func ReadClaims(d *tree.Decoder, t *manifest.Template) Claims {
	var c Claims
	for _, n := range d.Child(t.Parent, "volumeClaimTemplates", tree.List).Items() {
		if d.Expect(n, "a claim template", tree.Map) {
			name := n.Get("metadata", "name").Str()
			c.templates = append(c.templates, template{reference: reference{name, n.Get("metadata").Key("name").Span()}, claim: readClaim(d, n)})
		}
	}
	replacing := c.templates // each takes the place of the pod's volume with its name
	for _, n := range d.Child(t.Get(t.Layout.PodSpec), "volumes", tree.List).Items() {
		if name := n.Get("name").Str(); !slices.ContainsFunc(replacing, func(t template) bool { return t.name == name }) {
			c.readVolume(d, n, name)
		}
	}
	if spec := t.Get(t.Layout.PodSpec); spec.Get("resourceClaims").Len() > 0 {
		c.devices = spec.Key("resourceClaims").Span()
	}
	if t.Kind.Operator != nil {
		c.findUnread(t.Node, operatorDisks)
		c.findUnread(t.Parent, operatorDisks)
	}
	return c
}

func (c *Claims) readVolume(d *tree.Decoder, n tree.Node, name string) {
	claim := d.Child(d.Child(n, "persistentVolumeClaim", tree.Map), "claimName", tree.String)
	if claim.Str() != "" && !slices.ContainsFunc(c.named, func(r reference) bool { return r.name == claim.Str() }) {
		c.named = append(c.named, reference{claim.Str(), claim.Span()})
	}
	if written := d.Child(d.Child(n, "ephemeral", tree.Map), "volumeClaimTemplate", tree.Map); written.Kind() == tree.Map {
		c.templates = append(c.templates, template{reference{name, n.Key("ephemeral").Span()}, readClaim(d, written), true})
	}
	c.findUnread(n, inlineDisks)
}

func (c *Claims) findUnread(mapping tree.Node, fields []string) {
	for key, value := range mapping.Entries() {
		if value.Kind() == tree.Map && slices.Contains(fields, key.Text()) {
			c.unread = append(c.unread, reference{key.Text(), key.Span()})
		}
	}
}

// ID is the same for claims that ask for the same, and "" if there are none.
func (c Claims) ID() string {
	var id []byte
	for _, r := range c.named {
		id = fmt.Appendf(id, "claim%q", r.name)
	}
	for _, t := range c.templates {
		id = fmt.Appendf(id, "template%q%t%t%q%q%d,%d,%t%q%q", t.name, t.ephemeral, t.claim.hasClass, t.claim.class, t.claim.volume,
			t.claim.size, t.claim.modes, t.claim.block, t.claim.attributes, t.claim.selector.ID())
	}
	for _, r := range c.unread {
		id = fmt.Appendf(id, "unread%q", r.name)
	}
	if c.devices.Source != nil {
		id = append(id, "devices"...)
	}
	return string(id)
}

package kuscia

import (
	"slices"
	"strconv"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// ClusterDefine tells an application where every party is, and which of them it is itself.
type ClusterDefine struct {
	Parties                       []ClusterParty
	SelfPartyIdx, SelfEndpointIdx int32
}

// ClusterParty is one domain in one role.
type ClusterParty struct {
	Name, Role string
	Services   []Service
}

type Service struct {
	PortName  string
	Endpoints []string
}

type AllocatedPorts struct {
	Ports []Port
}

// Spelling is a way to write these types as JSON.
type Spelling string

const (
	Camel Spelling = "camel" // today's Kuscia: "selfPartyIdx":0
	Snake Spelling = "snake" // the access spec: "self_party_idx":"0"
)

// JSON returns c on one line, with every field present.
func (c ClusterDefine) JSON(spelling Spelling) string {
	portName, party, endpoint := "portName", number(c.SelfPartyIdx).As("selfPartyIdx"), number(c.SelfEndpointIdx).As("selfEndpointIdx")
	if spelling == Snake {
		portName, party, endpoint = "port_name", tree.Text(party.Text).As("self_party_idx"), tree.Text(endpoint.Text).As("self_endpoint_idx")
	}
	parties := listOf(c.Parties, func(p ClusterParty) tree.Value {
		services := listOf(p.Services, func(s Service) tree.Value {
			return tree.MapOf(tree.Text(s.PortName).As(portName), listOf(s.Endpoints, tree.Text).As("endpoints"))
		})
		return tree.MapOf(tree.Text(p.Name).As("name"), tree.Text(p.Role).As("role"), services.As("services"))
	})
	return tree.MapOf(parties.As("parties"), party, endpoint).CompactJSON()
}

// JSON returns a on one line. The two spellings agree on it.
func (a AllocatedPorts) JSON() string {
	return tree.MapOf(listOf(a.Ports, func(p Port) tree.Value {
		return tree.MapOf(tree.Text(p.Name).As("name"), number(p.Port).As("port"),
			tree.Text(string(p.Scope)).As("scope"), tree.Text(string(p.Protocol)).As("protocol"))
	}).As("ports")).CompactJSON()
}

func number(n int32) tree.Value {
	return tree.Value{Kind: tree.Int, Text: strconv.Itoa(int(n))}
}

func listOf[T any](items []T, value func(T) tree.Value) tree.Value {
	return tree.ListOf(xslices.Map(items, value)...)
}

func ReadClusterDefine(root tree.Node) (c ClusterDefine, found diag.List) {
	var r protoReader
	r.object(root, "a ClusterDefine", "parties", "selfPartyIdx", "self_party_idx", "selfEndpointIdx", "self_endpoint_idx")
	for _, p := range r.Child(root, "parties", tree.List).Items() {
		r.object(p, "a party", "name", "role", "services")
		party := ClusterParty{Name: r.text(p, "name"), Role: r.text(p, "role")}
		for _, s := range r.Child(p, "services", tree.List).Items() {
			r.object(s, "a service", "portName", "port_name", "endpoints")
			service := Service{PortName: r.text(s, r.either(s, "portName", "port_name"))}
			tree.Decode(&r.Decoder, s.Get("endpoints"), "endpoints", &service.Endpoints)
			party.Services = append(party.Services, service)
		}
		c.Parties = append(c.Parties, party)
	}
	self := r.either(root, "selfPartyIdx", "self_party_idx")
	c.SelfPartyIdx, c.SelfEndpointIdx = r.number(root, self), r.number(root, r.either(root, "selfEndpointIdx", "self_endpoint_idx"))
	if len(r.Faults) == 0 && int(c.SelfPartyIdx) >= len(c.Parties) {
		r.Faults.Add(code.InvalidNumber.Error(root.Key(self).Span(), "%s is %d, but parties has %s", self, c.SelfPartyIdx, spell.Count(len(c.Parties), "item")).
			WithHelp("give the place in parties of the application's own party, counted from 0"))
	}
	return c, r.Faults.Diagnostics()
}

// ReadAllocatedPorts reads a pod's ports, whose numbers may be in quotes.
func ReadAllocatedPorts(root tree.Node) (a AllocatedPorts, found diag.List) {
	var r protoReader
	r.object(root, "AllocatedPorts", "ports")
	for _, p := range r.Child(root, "ports", tree.List).Items() {
		r.object(p, "a port", "name", "port", "scope", "protocol")
		a.Ports = append(a.Ports, Port{Name: r.text(p, "name"), Port: r.number(p, "port"), Scope: Scope(r.text(p, "scope")), Protocol: Protocol(r.text(p, "protocol"))})
	}
	return a, r.Faults.Diagnostics()
}

// protoReader reads JSON as protobuf does: a field goes by two names, and a number may be a string.
type protoReader struct{ tree.Decoder }

func (r *protoReader) object(n tree.Node, name string, fields ...string) {
	r.Expect(n, name, tree.Map)
	for key := range n.Entries() {
		if !slices.Contains(fields, key.Text()) {
			r.Faults.Add(tree.UnknownField(key, name, fields))
		}
	}
}

func (r *protoReader) either(n tree.Node, camel, snake string) string {
	if !n.Get(snake).Exists() {
		return camel
	}
	if n.Get(camel).Exists() {
		r.Faults.Add(code.DuplicateKey.Error(n.Key(snake).Span(), "%s and %s are the same field", snake, camel).WithHelp("keep one of them"))
	}
	return snake
}

func (r *protoReader) text(n tree.Node, key string) string {
	return r.Child(n, key, tree.String).Str()
}

func (r *protoReader) number(n tree.Node, key string) int32 {
	if n = n.Get(key); n.Kind() == tree.Null {
		return 0
	}
	value, err := strconv.ParseUint(n.Text(), 10, 31)
	if err != nil {
		r.Faults.Add(code.InvalidNumber.Error(n.Span(), "%s must be a whole number from 0 up", key).WithHelp(`write it as 0 or "0"`))
	}
	return int32(value)
}

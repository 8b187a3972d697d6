package config

import (
	"strconv"
	"strings"
	"text/template/parse"
)

// Reference is a use of a variable.
type Reference struct {
	Offset, End int    // in the template's text; with the braces, if the spelling is tight
	Key         string // the variable
	Path        string // as written, from the key on: "J.l[0].v"
	Query       bool   // {{{.J.i}}} or {{kuscia "J.i"}}
	Fetches     bool   // this spelling makes Kuscia ask the domain's config store for Key
}

// site is a place at which a running template reports to its meter.
type site struct {
	kind      siteKind
	offset    int
	nodes     int       // that one turn or call runs, at most
	depth     int       // of a called template's own nesting
	reference Reference // that is about to be printed
}

type siteKind int

const (
	turn siteKind = iota
	enter
	leave
	printing
)

// visitFunc is added after parsing, so no template can call it.
const visitFunc = "visit"

// walker lists the references of one defined template, and plants its sites.
type walker struct {
	*Template
	nodes, depth, deepest int
}

func (t *Template) prepare(root *parse.ListNode) {
	w := &walker{Template: t}
	w.walk(root)
	s := site{kind: enter, nodes: w.nodes, depth: w.deepest}
	first := w.plant(root.Pos, s)
	s.kind = leave
	root.Nodes = append(append([]parse.Node{first}, root.Nodes...), w.plant(root.Pos, s))
}

// plant returns an action that visits the site and prints nothing.
func (w *walker) plant(at parse.Pos, s site) parse.Node {
	s.offset = w.original(int(at))
	id := len(w.sites)
	w.sites = append(w.sites, s)
	call := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: []parse.Node{
		parse.NewIdentifier(visitFunc).SetPos(at),
		&parse.NumberNode{NodeType: parse.NodeNumber, Pos: at, IsInt: true, Int64: int64(id), Text: strconv.Itoa(id)},
	}}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{call}}}
}

func (w *walker) walk(node parse.Node) {
	w.nodes++
	w.depth++
	w.deepest = max(w.deepest, w.depth)
	switch n := node.(type) {
	case *parse.ListNode:
		w.list(n)
	case *parse.ActionNode:
		w.pipe(n.Pipe)
	case *parse.TemplateNode:
		w.pipe(n.Pipe)
	case *parse.PipeNode:
		w.pipe(n)
	case *parse.ChainNode:
		w.walk(n.Node)
	case *parse.IfNode:
		w.branch(&n.BranchNode)
	case *parse.WithNode:
		w.branch(&n.BranchNode)
	case *parse.RangeNode:
		before := w.nodes
		w.branch(&n.BranchNode)
		n.List.Nodes = append([]parse.Node{w.plant(n.Pos, site{kind: turn, nodes: w.nodes - before})}, n.List.Nodes...)
	case *parse.FieldNode:
		w.field(n.Pos, "", n.Ident)
	case *parse.VariableNode:
		if n.Ident[0] == "$" && len(n.Ident) > 1 {
			w.field(n.Pos, "$", n.Ident[1:])
		}
	}
	w.depth--
}

func (w *walker) branch(b *parse.BranchNode) {
	w.pipe(b.Pipe)
	w.list(b.List)
	w.list(b.ElseList)
}

func (w *walker) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		before := len(w.references)
		w.walk(node)
		if len(w.references) == before+1 && printsAsIs(node) {
			nodes = append(nodes, w.plant(node.Position(), site{kind: printing, reference: w.references[before]}))
		}
		nodes = append(nodes, node)
	}
	list.Nodes = nodes
}

// printsAsIs reports whether a node prints a variable or a query, with nothing done to it.
func printsAsIs(node parse.Node) bool {
	action, ok := node.(*parse.ActionNode)
	if !ok || len(action.Pipe.Decl) > 0 || len(action.Pipe.Cmds) != 1 {
		return false
	}
	args := action.Pipe.Cmds[0].Args
	return len(args) == 1 && args[0].Type() != parse.NodePipe || literalQuery(args) != nil
}

func literalQuery(args []parse.Node) *parse.StringNode {
	if name, ok := args[0].(*parse.IdentifierNode); !ok || name.Ident != queryFunc || len(args) != 2 {
		return nil
	}
	path, _ := args[1].(*parse.StringNode)
	return path
}

func (w *walker) pipe(pipe *parse.PipeNode) {
	if pipe == nil {
		return
	}
	for _, command := range pipe.Cmds {
		if path := literalQuery(command.Args); path != nil {
			w.query(path)
		}
		for _, arg := range command.Args {
			w.walk(arg)
		}
	}
}

func (w *walker) query(path *parse.StringNode) {
	at := int(path.Pos)
	r := Reference{Offset: w.original(at), End: w.original(at + len(path.Quoted)), Path: path.Text, Query: true}
	s := w.shiftAt(at)
	if at < s.newEnd {
		r.Offset, r.End, r.Path = s.start, s.end, s.path
	}
	r.Key = strings.TrimLeft(r.Path, ".")
	if i := strings.IndexAny(r.Key, ".["); i >= 0 {
		r.Key = r.Key[:i]
	}
	scanned, _, _ := strings.Cut(r.Path, ".")
	r.Fetches = at < s.newEnd && scanned == r.Key
	w.references = append(w.references, r)
}

func (w *walker) field(at parse.Pos, prefix string, names []string) {
	start := int(at) - len(prefix)
	if prefix == "" && len(names) > 1 { // the parser places a chain at its second link
		start -= len(names[0]) + 1
	}
	r := Reference{Offset: w.original(start), Key: names[0], Path: strings.Join(names, ".")}
	r.End = r.Offset + len(prefix) + 1 + len(r.Path)
	if prefix == "" && strings.HasSuffix(w.text[:r.Offset], "{{") && strings.HasPrefix(w.text[r.End:], "}}") {
		r.Offset, r.End, r.Fetches = r.Offset-2, r.End+2, true
	}
	w.references = append(w.references, r)
}

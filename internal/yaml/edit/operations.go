package edit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// Operations returns the patch, after Resolve, as a JSON Patch for its node.
func (p *Patch) Operations(n tree.Node) []tree.Value {
	return p.operations(nil, n, "", func(n tree.Node) bool { return n.Kind() == tree.Null })
}

// LiveOperations is Operations for the object that an API server makes of the node, which may lack
// any key whose list or mapping is empty. They fit the node itself too.
func (p *Patch) LiveOperations(n tree.Node) []tree.Value {
	return p.operations(nil, n, "", func(n tree.Node) bool { return n.Len() == 0 })
}

func (p *Patch) operations(ops []tree.Value, n tree.Node, path string, absent func(tree.Node) bool) []tree.Value {
	for _, item := range p.add {
		ops = append(ops, operation("add", path+"/-", item))
	}
	children := slices.All(p.children)
	if n.Kind() == tree.List {
		children = slices.Backward(p.children) // so that a removal moves no item that is still to come
	}
	for _, child := range children {
		old, token := n.Get(child.key), strings.NewReplacer("~", "~0", "/", "~1").Replace(child.key)
		isItem := child.index >= 0
		if isItem {
			old, token = n.Index(child.index), strconv.Itoa(child.index)
		}
		switch path := path + "/" + token; {
		case child.drop:
			ops = append(ops, operation("remove", path))
		case child.set != nil && old.Exists(), isItem && old.Kind() == tree.Null: // in a list, "add" would insert
			ops = append(ops, operation("replace", path, child.Apply(tree.Value{})))
		case !isItem && (absent(old) || child.retypes(old)):
			ops = append(ops, operation("add", path, child.Apply(tree.Value{})))
		default:
			ops = child.operations(ops, old, path, absent)
		}
	}
	return ops
}

func operation(op, path string, value ...tree.Value) tree.Value {
	out := tree.MapOf(tree.Text(op).As("op"), tree.Text(path).As("path"))
	for _, v := range value {
		out.Items = append(out.Items, v.WithoutComments().As("value")) // a later compile never reads the markers here
	}
	return out
}

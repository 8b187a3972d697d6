package edit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// Operations returns the patch as the operations of an RFC 6902 JSON Patch.
func (p *Patch) Operations(n tree.Node) []tree.Value { return p.operations(nil, n, "") }

func (p *Patch) operations(ops []tree.Value, n tree.Node, path string) []tree.Value {
	switch {
	case p.drop:
		return append(ops, operation("remove", path))
	case p.set != nil:
		return append(ops, operation("replace", path, *p.set))
	case n.Kind() == tree.Null:
		return append(ops, operation("add", path, p.Apply(tree.Value{})))
	}
	for _, item := range p.add {
		ops = append(ops, operation("add", path+"/-", item))
	}
	kids := slices.All(p.kids)
	if n.Kind() == tree.List {
		kids = slices.Backward(p.kids) // so that a removal moves no item that is still to come
	}
	for _, kid := range kids {
		if kid.index >= 0 {
			ops = kid.operations(ops, n.Index(kid.index), path+"/"+strconv.Itoa(kid.index))
		} else {
			ops = kid.operations(ops, n.Get(kid.key), path+"/"+strings.NewReplacer("~", "~0", "/", "~1").Replace(kid.key))
		}
	}
	return ops
}

func operation(op, path string, value ...tree.Value) tree.Value {
	out := tree.MapOf(tree.Text(op).As("op"), tree.Text(path).As("path"))
	for _, v := range value {
		out.Items = append(out.Items, v.WithoutComments().As("value")) // no later compile would read the marks
	}
	return out
}

package kubectl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Patch is a JSON Patch for one object. It fails if that has changed meanwhile.
type Patch struct {
	object     Object
	guard      tree.Value
	operations []tree.Value
}

// NewPatch reads the operations that a compile made for an object.
func NewPatch(o Object, text []byte) (Patch, error) {
	operations, fault := tree.ParseText("the patch", string(text))
	if fault != nil {
		return Patch{}, errors.New(fault.String())
	}
	return Patch{o, guard(o, "resourceVersion"), operations.Value().Items}, nil
}

func (p Patch) IsEmpty() bool { return len(p.operations) == 0 }

// Inverse returns the patch that takes p back from the object that it led to. A cluster keeps no marks, so p only adds.
func (p Patch) Inverse(stored Object) Patch {
	paths := xslices.Map(p.operations, func(op tree.Value) string { return strings.TrimSuffix(op.Get("path").Text, "/-") })
	// A null stands for a field that was absent: "remove" would fail on one that the server has dropped.
	operations := xslices.Map(xslices.Unique(paths), func(path string) tree.Value { return operation("add", path, at(p.object.whole, path)) })
	// A controller answers a patch at once with a new status, which changes the resource version but not the generation.
	return Patch{stored, guard(stored, "generation"), operations}
}

func guard(o Object, field string) tree.Value {
	path := "/metadata/" + field
	return operation("test", path, at(o.whole, path))
}

func operation(op, path string, value tree.Value) tree.Value {
	return tree.MapOf(tree.Text(op).As("op"), tree.Text(path).As("path"), value.As("value"))
}

// at follows a JSON Pointer, and gives a null where it leads nowhere.
func at(v tree.Value, pointer string) tree.Value {
	for token := range strings.SplitSeq(pointer[1:], "/") {
		if i, err := strconv.Atoi(token); err == nil && v.Kind == tree.List && i < len(v.Items) {
			v = v.Items[i]
		} else {
			v = v.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(token))
		}
	}
	return v
}

// Send applies a patch, and returns the object as the server stored it.
func (c Client) Send(ctx context.Context, p Patch) (Object, error) { return c.patch(ctx, p, "none") }

// DryRun returns the object as the server would store it after a patch, and changes nothing.
func (c Client) DryRun(ctx context.Context, p Patch) (Object, error) {
	return c.patch(ctx, p, "server")
}

func (c Client) patch(ctx context.Context, p Patch, dryRun string) (Object, error) {
	guarded := tree.ListOf(slices.Concat([]tree.Value{p.guard}, p.operations)...)
	answer, err := c.run(ctx, "patch "+p.object.String(),
		"patch", "--type=json", "--output=json", "--dry-run="+dryRun, "--patch="+guarded.CompactJSON(), "--", p.object.resource)
	if err != nil {
		return Object{}, err
	}
	objects, err := c.Read(ctx, answer)
	if err == nil && len(objects) != 1 {
		err = errors.New("it is not one object")
	}
	if err != nil {
		return Object{}, fmt.Errorf("cannot read kubectl's answer to the patch of %s: %w", p.object, err)
	}
	return objects[0], nil
}

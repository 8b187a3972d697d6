package kubectl

import (
	"context"
	"encoding/json"
	"strings"
)

// Scope is where to list a kind.
type Scope bool

const (
	InNamespace Scope = false // of the flags or the context, if the kind has namespaces
	Everywhere  Scope = true
)

// List returns as JSON the objects of a kind, or the one that KIND/NAME names.
func (c Client) List(ctx context.Context, what string, scope Scope) ([]byte, error) {
	args := []string{"get", "--output=json", "--", what}
	if scope == Everywhere {
		args = []string{"get", "--output=json", "--all-namespaces", "--", what}
	}
	return c.run(ctx, "get "+what, args...)
}

// IsForbidden reports whether the user may not do what failed.
func IsForbidden(err error) bool { return err != nil && strings.Contains(err.Error(), "(Forbidden)") }

// IsUnknownKind reports whether the server lacks the kind that was asked for.
func IsUnknownKind(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "doesn't have a resource type") || strings.Contains(err.Error(), "could not find the requested resource"))
}

// NamespaceIn returns the namespace of the first object in an answer, or "" if it has none.
func NamespaceIn(answer []byte) string {
	type object struct {
		Metadata struct{ Namespace string }
	}
	var list struct {
		object
		Items []object
	}
	if json.Unmarshal(answer, &list) == nil && len(list.Items) > 0 {
		return list.Items[0].Metadata.Namespace
	}
	return list.Metadata.Namespace
}

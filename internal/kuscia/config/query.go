package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/base/spell"
)

// queryRoot returns the variables as queries see them. Their JSON has no schema, and must be printed as
// encoding/json prints it, so it is held as that package holds it.
func queryRoot(values map[string]string) map[string]any {
	root := map[string]any{}
	for name, text := range values {
		root[name] = text
		var parsed any
		if json.Unmarshal([]byte(text), &parsed) != nil {
			continue
		}
		switch parsed.(type) {
		case map[string]any, []any, nil:
			root[name] = parsed
		}
	}
	return root
}

// follow returns what a path leads to, or else why it leads nowhere.
func follow(root map[string]any, path string) (value any, miss string) {
	value = root
	for segment := range strings.SplitSeq(path, ".") {
		if segment == "" {
			continue
		}
		name, rest, indexed := strings.Cut(segment, "[")
		selector, closed := strings.CutSuffix(rest, "]")
		if indexed && (!closed || strings.ContainsAny(selector, "[]")) {
			return nil, spell.Quote(segment) + " is neither name nor name[selector], with one bracket"
		}
		if value, miss = member(value, name); miss == "" && indexed {
			value, miss = element(root, value, name, selector)
		}
		if miss != "" {
			return nil, miss
		}
	}
	return value, ""
}

func member(of any, name string) (value any, miss string) {
	object, ok := of.(map[string]any)
	if !ok {
		return nil, "what comes before " + spell.Quote(name) + " is not a JSON object"
	}
	if value, ok = object[name]; ok {
		return value, ""
	}
	miss = "there is no " + spell.Quote(name)
	if near, ok := spell.Nearest(name, slices.Sorted(maps.Keys(object))...); ok {
		miss += ", but there is " + spell.Quote(near)
	}
	return nil, miss
}

func element(root map[string]any, of any, name, selector string) (value any, miss string) {
	list, ok := of.([]any)
	if !ok {
		return nil, spell.Quote(name) + " is not a JSON array"
	}
	if field, want, ok := strings.Cut(selector, "="); ok {
		for _, item := range list {
			if object, ok := item.(map[string]any); ok && object[field] != nil && show(object[field]) == want {
				return item, ""
			}
		}
		if strings.Contains(selector, "#") {
			return nil, "a dot inside [name=value] never matches"
		}
		return nil, fmt.Sprintf("no item of %s has %s", spell.Quote(name), spell.Quote(selector))
	}
	if strings.Contains(selector, "#") {
		if value, miss = follow(root, strings.ReplaceAll(selector, "#", ".")); miss != "" {
			return nil, miss
		}
		selector = show(value)
	}
	i, err := strconv.Atoi(selector)
	switch {
	case err != nil:
		return nil, spell.Quote(selector) + " is not a whole number"
	case i <= -len(list) || i >= len(list):
		return nil, fmt.Sprintf("%s has %s, and Kuscia finds none at %d", spell.Quote(name), spell.Count(len(list), "item"), i)
	}
	return list[(i+len(list))%len(list)], ""
}

// show prints a query's result.
func show(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	text, _ := json.Marshal(value) // it was read from JSON
	return string(text)
}

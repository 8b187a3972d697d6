package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
)

// The methods of run that return a Fault look for one quirk each, and return the zero Fault if it does not bite.

func (r *run) unfetched(ref Reference) Fault {
	_, stored := r.vars.Store[ref.Key]
	if _, seen := r.values[ref.Key]; seen || !stored {
		return Fault{}
	}
	return Unfetched(ref.Key)
}

// Unfetched is the fault of a custom variable that no reference makes Kuscia ask for.
func Unfetched(key string) Fault {
	return Fault{
		Code: code.ConfigQuirk, Message: key + " is empty here: Kuscia does not fetch a custom variable for this spelling",
		Help: fmt.Sprintf("write {{.%[1]s}} with no spaces, or add {{/* {{.%[1]s}} */}} anywhere in the template", key),
	}
}

func (r *run) empty(ref Reference) Fault {
	_, set := r.vars.Set[ref.Key]
	if _, stored := r.vars.Store[ref.Key]; !set && !stored {
		return Fault{Code: code.EmptyValue, Message: spell.Quote(ref.Key) + " is not set, so this renders empty", Help: r.unsetHelp(ref)}
	}
	if r.values[ref.Key] == "" {
		return Fault{Code: code.EmptyValue, Message: spell.Quote(ref.Key) + " is empty", Help: valueHelp(ref.Key)}
	}
	if !ref.Query {
		return Fault{}
	}
	value, miss := follow(r.root, hideDots(ref.Path))
	if value != nil && value != "" {
		return Fault{}
	}
	if miss == "" {
		miss = `its value is null or ""`
	}
	return Fault{Code: code.EmptyValue, Message: "this query renders empty: " + miss, Help: "to see the whole value, render {{{." + ref.Key + "}}}"}
}

func (r *run) unsetHelp(ref Reference) string {
	switch ref.Key {
	case "TASK_ID", "TASK_INPUT_CONFIG", "TASK_CLUSTER_DEFINE":
		return "only a task has it; leave out --deployment"
	case "SERVING_ID", "INPUT_CONFIG", "CLUSTER_DEFINE":
		return "only a KusciaDeployment has it; add --deployment"
	}
	if !slices.Contains(Builtins(), ref.Key) {
		known := slices.Concat(slices.Sorted(maps.Keys(r.vars.Set)), slices.Sorted(maps.Keys(r.vars.Store)))
		if near, ok := spell.Nearest(ref.Key, known...); ok {
			return "did you mean " + near + "?"
		}
		if !r.fetched[ref.Key] {
			return "Kuscia fetches a custom variable only if it is somewhere written {{." + ref.Key + "}}, with no spaces"
		}
	}
	return valueHelp(ref.Key)
}

func valueHelp(key string) string {
	if key == "TASK_INPUT_CONFIG" || key == "INPUT_CONFIG" {
		return "give it a value with --input-config FILE"
	}
	return "give it a value with --var " + key + "=VALUE"
}

func (r *run) misquoted(ref Reference) Fault {
	if ref.Query {
		return Fault{}
	}
	value := r.values[ref.Key]
	f := Fault{Code: code.ConfigQuirk, Help: "{{{." + ref.Key + "}}} gives the value unescaped"}
	switch {
	case strings.HasSuffix(value, `"`):
		f.Message = ref.Key + " ends in a double quote, of which Kuscia leaves only a dangling backslash"
	case !json.Valid([]byte(strconv.Quote(value))):
		f.Message = ref.Key + ` has a character that Kuscia escapes as Go does (such as \x01), which JSON rejects`
	case escape(value) != value && r.unquoted(ref):
		f.Message = ref.Key + " is escaped with backslashes, but does not stand in double quotes"
		f.Help = `write "{{.` + ref.Key + `}}"; ` + f.Help
	default:
		return Fault{}
	}
	return f
}

// unquoted reports whether no double quote precedes a reference on its line.
func (t *Template) unquoted(ref Reference) bool {
	before := t.text[:ref.Offset]
	i := strings.LastIndexAny(before, "\"\n")
	return i < 0 || before[i] == '\n'
}

// unordered looks for a literal index into a list that Kuscia fills in no fixed order.
func unordered(ref Reference, root map[string]any) Fault {
	var lists [][2]string // each with the field that tells its items apart
	switch ref.Key {
	case "ALLOCATED_PORTS":
		lists = [][2]string{{"ports", "name"}}
	case "CLUSTER_DEFINE":
		lists = [][2]string{{"services", "portName"}}
	case "TASK_CLUSTER_DEFINE":
		lists = [][2]string{{"parties", "name"}, {"services", "portName"}}
	}
	for _, list := range lists {
		before, rest, _ := strings.Cut(hideDots(ref.Path), "."+list[0]+"[")
		index, _, _ := strings.Cut(rest, "]")
		if _, err := strconv.Atoi(index); err != nil {
			continue
		}
		value, _ := follow(root, before+"."+list[0])
		if items, _ := value.([]any); len(items) > 1 {
			return Fault{
				Code: code.ConfigQuirk, Message: fmt.Sprintf("Kuscia lists %s in no fixed order, so [%s] can be any of the %d", list[0], index, len(items)),
				Help: fmt.Sprintf("choose by name, as %s[%s=NAME]", list[0], list[1]),
			}
		}
	}
	return Fault{}
}

package tree

import (
	"encoding/json"
	"strings"

	"github.com/sclc/sclc/internal/base/limit"
)

// readJSON builds the tree of a text that encoding/json has found valid.
// yaml.v3 would do for most JSON, but it is slow and refuses escaped surrogate pairs.
func (d *Doc) readJSON() *Fault {
	text := d.Text
	var open []int
	for i := 0; i < len(text); {
		end := i + 1
		switch text[i] {
		case ' ', '\n', '\r', '\t', ',', ':':
		case '{', '[':
			if len(open) == limit.YAMLNesting {
				return d.tooDeep(i)
			}
			kind := Map
			if text[i] == '[' {
				kind = List
			}
			open = append(open, d.open(kind, i, i))
			d.nodes[len(d.nodes)-1].flow = true
		case '}', ']':
			d.close(open[len(open)-1], end)
			open = open[:len(open)-1]
		case '"':
			end = quotedEnd(text, i)
			n := d.open(String, i, end)
			if value := text[i:end]; strings.Contains(value, `\`) && json.Unmarshal([]byte(value), &value) == nil {
				d.setValue(n, value)
			}
		default:
			end = i + strings.IndexAny(text[i:], ",]} \n\r\t")
			d.open(plain, i, end)
		}
		i = end
	}
	return nil
}

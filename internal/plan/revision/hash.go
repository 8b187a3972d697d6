package revision

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// hash stands for a value however it is spelled. It is 0 for one that is missing, empty or the default.
type hash uint64

// hashOf is FNV-1a, without the allocations of hash/fnv.
func hashOf(text string) hash {
	h := hash(14695981039346656037)
	for i := range len(text) {
		h = (h ^ hash(text[i])) * 1099511628211
	}
	return h
}

// then returns the hash of a sequence. It scatters the bits, so that such hashes can be summed or cut short.
func (h hash) then(next hash) hash {
	h = (h*31 + next + 1) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return h ^ h>>32
}

// entry returns what a key and its value add to a mapping, whose hash is a sum since order does not count.
func entry(key string, value hash) hash {
	if value == 0 {
		return 0
	}
	return hashOf(key).then(value)
}

func (r *reader) hash(n tree.Node, s *schema) (h hash) {
	switch kind := n.Kind(); kind {
	case tree.Null:
	case tree.Map:
		r.entries(n, func(key string, value tree.Node) { h += entry(key, r.hash(value, s.child(key))) })
		if h == 0 && s.keepsEmpty {
			h = hashOf("{}")
		}
	case tree.List:
		for _, item := range n.Items() {
			h = h.then(r.hash(item, s.child("")))
		}
	default:
		text := spelling(n, kind, s)
		if isZero := !s.keepsZero && !s.isText && (text == "0" || text == "false"); text == "" && s.keepsEmpty || text != "" && text != s.byDefault && !isZero {
			h = hashOf(text)
		}
	}
	return h
}

// entries visits a mapping. Of a repeated key, which no dump has, only the last counts, as with kubectl.
func (r *reader) entries(n tree.Node, visit func(key string, value tree.Node)) {
	if r.fetched {
		for key, value := range n.Entries() {
			visit(key.Text(), value)
		}
		return
	}
	last := map[string]tree.Node{}
	for key, value := range n.Entries() {
		last[key.Text()] = value
	}
	for key, value := range last {
		visit(key, value)
	}
}

// spelling returns the one way to write a scalar.
func spelling(n tree.Node, kind tree.Kind, s *schema) string {
	text := n.Text()
	if kind == tree.Bool {
		return strconv.FormatBool(n.True())
	}
	if kind != tree.String {
		if number, whole := n.Int(); whole {
			text = strconv.FormatInt(number, 10)
		}
	}
	if s.isQuantity {
		return thousandths(text)
	}
	return text
}

// thousandths rounds a quantity up as the API server does. It leaves one that is invalid or beyond any machine as it is.
func thousandths(text string) string {
	const longestExponent, most = len("e+18"), 1 << 53
	if i := strings.IndexAny(text, "eE"); i >= 0 && len(text)-i > longestExponent { // it would take ages to parse
		return text
	}
	quantity, err := resource.ParseQuantity(strings.TrimSpace(text))
	if err != nil || quantity.AsApproximateFloat64() > most {
		return text + "?"
	}
	return strconv.FormatInt(quantity.MilliValue(), 10)
}

package cluster

import (
	"iter"
	"maps"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// MaxAmount bounds what a node has and what a container asks for, so that no sum overflows: a pebibyte.
const MaxAmount = 1 << 50

// Unlimited is what a made-up node has of a resource whose amount is not given.
const Unlimited = math.MaxInt64

// ReadResources reads a list of amounts, which messages call name.
func ReadResources(d *tree.Decoder, n tree.Node, name string) Resources {
	return ResourcesOf(maps.Collect(Quantities(d, n, name, MaxAmount)))
}

func ResourcesOf(list corev1.ResourceList) Resources {
	all := make(Resources, len(list))
	for name, quantity := range list {
		all[name] = Amount(name, quantity)
	}
	return all
}

// Amount rounds a quantity up to the unit of its resource. One that is too large for that stays above any real sum.
func Amount(name corev1.ResourceName, quantity resource.Quantity) int64 {
	const ceiling = 1 << 61
	switch {
	case size(name, quantity) > ceiling:
		return ceiling
	case name == corev1.ResourceCPU:
		return quantity.MilliValue()
	}
	return quantity.Value()
}

func size(name corev1.ResourceName, quantity resource.Quantity) float64 {
	if name == corev1.ResourceCPU {
		return quantity.AsApproximateFloat64() * 1000
	}
	return quantity.AsApproximateFloat64()
}

// Quantities yields the entries of a resource list, and reports those that are no amount from 0 to most.
func Quantities(d *tree.Decoder, n tree.Node, name string, most float64) iter.Seq2[corev1.ResourceName, resource.Quantity] {
	return func(yield func(corev1.ResourceName, resource.Quantity) bool) {
		if !d.Expect(n, name, tree.Map) {
			return
		}
		for key, value := range n.Entries() {
			kind := corev1.ResourceName(key.Text())
			quantity, ok := readQuantity(d, value, key.Text())
			if amount := size(kind, quantity); !ok || amount < 0 || amount > most {
				d.Faults.Add(code.WrongType.Error(value.Span(), "%s is no amount of %s that a node could have", value.Text(), kind).
					WithHelp("write a quantity such as 2, 500m or 4Gi"))
			} else if !yield(kind, quantity) {
				return
			}
		}
	}
}

// ParseAmount is false unless the text is a quantity that a node could have.
func ParseAmount(name corev1.ResourceName, text string) (int64, bool) {
	if hasLongExponent(text) {
		return 0, false
	}
	quantity, err := resource.ParseQuantity(text)
	return Amount(name, quantity), err == nil && quantity.Sign() >= 0 && size(name, quantity) <= MaxAmount
}

// hasLongExponent reports whether arithmetic on a number might not end.
func hasLongExponent(text string) bool {
	i := strings.IndexAny(text, "eE")
	return i > 0 && strings.Trim(text[:i], " +-.0123456789") == "" && len(text)-i > len("e+10")
}

func readQuantity(d *tree.Decoder, n tree.Node, name string) (resource.Quantity, bool) {
	text := n.Text()
	if hasLongExponent(text) {
		return resource.Quantity{}, false
	}
	// The decoder goes by way of JSON, which is slow for the pods of a whole cluster.
	if n.Kind() == tree.String {
		if quantity, err := resource.ParseQuantity(text); err == nil {
			return quantity, true
		}
	}
	var quantity resource.Quantity
	tree.Decode(d, n, name, &quantity)
	return quantity, true
}

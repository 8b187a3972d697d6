package storage

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// modes is a set of access modes.
type modes uint8

const (
	readWriteOnce modes = 1 << iota
	readOnlyMany
	readWriteMany
	readWriteOncePod
)

// modeNames is in the order of the bits.
var modeNames = []string{"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"}

func readModes(d *tree.Decoder, spec tree.Node) (all modes) {
	for _, n := range d.Child(spec, "accessModes", tree.List).Items() {
		if i := slices.Index(modeNames, n.Str()); i >= 0 {
			all |= 1 << i
		} else {
			d.Faults.Add(code.Refused.Error(n.Span(), "%s is no access mode", spell.Quote(n.Str())).WithHelp("write %s", spell.List(modeNames, "or")))
		}
	}
	return all
}

func (m modes) String() string {
	var names []string
	for i, name := range modeNames {
		if m&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return spell.List(names, "and")
}

func (m modes) access() cluster.Access {
	switch {
	case m&readWriteOncePod != 0:
		return cluster.OnePod
	case m == readWriteOnce:
		return cluster.OneNode
	}
	return cluster.AnyNodes
}

// access is who may use the volume through a claim. The scheduler goes by the claim's modes, and the attacher by the volume's.
func (v *volume) access(asked modes) cluster.Access {
	switch {
	case asked&readWriteOncePod != 0:
		return cluster.OnePod
	case v.attaches && v.modes != 0 && v.modes&(readOnlyMany|readWriteMany) == 0:
		return cluster.OneNode
	}
	return cluster.AnyNodes
}

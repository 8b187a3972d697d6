package kube

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/sclc/sclc/internal/base/spell"
)

// Version is the minor number of a release of Kubernetes 1. Zero stands for the newest.
type Version int

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }

// oldest is the first version that has all of placement but the features: spread constraints came last.
const oldest Version = 19

var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[vV]?1\.(\d{1,3})(\.\d+)?([-+][0-9A-Za-z.+_-]*)?$`)
})

// ParseVersion reads a version as people and servers write it: 1.30, v1.30.4 or v1.30.4-eks-1234.
// An error has the fix on its second line.
func ParseVersion(text string) (Version, error) {
	parts := versionPattern().FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf("%s is not a version of Kubernetes\nwrite it as in 1.30; \"kubectl version\" prints the server's", spell.Quote(text))
	}
	minor, _ := strconv.Atoi(parts[1]) // three digits at most
	if v := Version(minor); v >= oldest {
		return v, nil
	}
	return 0, fmt.Errorf("sclc knows Kubernetes from %s on, and 1.%d is older\nwrite the whole number, as in 1.30", oldest, minor)
}

// LimitAntiAffinity is the one admission plugin that refuses a pod for its placement alone, whatever its namespace.
const LimitAntiAffinity = "LimitPodHardAntiAffinityTopology"

// checkAdmission reports the name of an admission plugin that sclc does not know, with the fix on a second line.
func checkAdmission(name string) error {
	if name == LimitAntiAffinity {
		return nil
	}
	if _, near := spell.Within(len(LimitAntiAffinity)/3, name, LimitAntiAffinity); near {
		return fmt.Errorf("there is no admission plugin %s\nthe name is %s", spell.Quote(name), LimitAntiAffinity)
	}
	return fmt.Errorf("sclc cannot judge by the admission plugin %s\nleave it out: the one that sclc knows is %s", spell.Quote(name), LimitAntiAffinity)
}

// Target is the cluster that manifests are meant for. The zero Target takes everything.
type Target struct {
	Version            Version
	LimitsAntiAffinity bool // the plugin LimitAntiAffinity is on
}

// With returns t under the options: a version, if there is one, replaces t's, and the plugins add to t's.
func (t Target) With(version string, admission []string) (_ Target, err error) {
	if version != "" {
		if t.Version, err = ParseVersion(version); err != nil {
			return t, err
		}
	}
	for _, name := range admission {
		if err := checkAdmission(name); err != nil {
			return t, err
		}
		t.LimitsAntiAffinity = true
	}
	return t, nil
}

package admission

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	podresource "k8s.io/component-helpers/resource"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type limitRange struct {
	name     string
	at       diag.Span
	items    []corev1.LimitRangeItem // for containers and pods
	defaults corev1.ResourceRequirements
	claimsAt diag.Span // of its item for claims, if it has one
}

func readLimitRange(d *tree.Decoder, object tree.Node, name string) *limitRange {
	l := &limitRange{name: name, at: object.Get("metadata").Key("name").Span(), defaults: requirements{}.api()}
	for _, n := range d.Child(d.Child(object, "spec", tree.Map), "limits", tree.List).Items() {
		if !d.Expect(n, "an item of limits", tree.Map) || strings.Contains(n.Get("type").Text(), "/") { // an extension's type
			continue
		}
		item := corev1.LimitRangeItem{
			Type: readWord(d, n.Get("type"), n, "type", corev1.LimitTypeContainer, corev1.LimitTypePod, corev1.LimitTypePersistentVolumeClaim),
			Min:  readBounds(d, n, "min"), Max: readBounds(d, n, "max"), MaxLimitRequestRatio: readBounds(d, n, "maxLimitRequestRatio"),
		}
		switch item.Type {
		case corev1.LimitTypeContainer:
			limits, requests := readBounds(d, n, "default"), readBounds(d, n, "defaultRequest")
			fill(limits, item.Max)
			fill(requests, limits)
			fill(requests, item.Min)
			maps.Copy(l.defaults.Limits, limits)
			maps.Copy(l.defaults.Requests, requests)
			l.items = append(l.items, item)
		case corev1.LimitTypePod:
			l.items = append(l.items, item)
		case corev1.LimitTypePersistentVolumeClaim:
			l.claimsAt = n.Span()
		}
	}
	return l
}

func (r *request) applyDefaults(ranges []*limitRange) {
	r.doubtRivals(ranges)
	r.limitFrom = map[corev1.ResourceName]string{}
	for _, l := range slices.Backward(ranges) {
		for name := range l.defaults.Limits {
			r.limitFrom[name] = l.name
		}
	}
	for _, c := range r.containers() {
		for _, l := range ranges {
			fill(c.Resources.Limits, l.defaults.Limits)
			fill(c.Resources.Requests, l.defaults.Requests)
		}
	}
}

// doubtRivals tells of two LimitRanges that differ on a default which the pod needs. The API server takes them in no
// fixed order.
func (r *request) doubtRivals(ranges []*limitRange) {
	for _, field := range []func(corev1.ResourceRequirements) corev1.ResourceList{
		func(all corev1.ResourceRequirements) corev1.ResourceList { return all.Requests },
		func(all corev1.ResourceRequirements) corev1.ResourceList { return all.Limits },
	} {
		first := map[corev1.ResourceName]*limitRange{}
		for _, l := range ranges {
			for _, name := range names(field(l.defaults)) {
				lacks := func(c corev1.Container) bool { _, has := field(c.Resources)[name]; return !has }
				if rival := first[name]; rival == nil {
					first[name] = l
				} else if !field(rival.defaults)[name].Equal(field(l.defaults)[name]) && slices.ContainsFunc(r.containers(), lacks) {
					r.unsure = true
					r.note(l.at, fmt.Sprintf("the LimitRanges %s and %s have different defaults for %s, and a pod may get either; the plan takes those of %s", rival.name, l.name, name, rival.name),
						"keep the defaults in one of the two")
					return
				}
			}
		}
	}
}

func (r *request) enforceLimits(ranges []*limitRange) {
	for _, l := range ranges {
		for _, item := range l.items {
			if item.Type == corev1.LimitTypePod {
				r.enforceItem(l, item, r.wholePod())
				continue
			}
			for i, c := range r.containers() {
				r.enforceItem(l, item, r.subject(i, c))
			}
		}
		if r.spec.makesClaims && l.claimsAt.Source != nil {
			r.note(l.claimsAt, fmt.Sprintf("the LimitRange %s bounds the size of claims, and new claims are not held against it", l.name),
				"check that each claim template asks for a size within these bounds")
		}
	}
}

// wholePod sums as the LimitRanger does: without overhead, and with only the cpu and memory of pod-level resources.
func (r *request) wholePod() subject {
	pod := &corev1.Pod{Spec: r.pod.Spec}
	if own := pod.Spec.Resources; own != nil {
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: only(own.Requests, isCompute), Limits: only(own.Limits, isCompute)}
	}
	options := podresource.PodResourcesOptions{ExcludeOverhead: true}
	return subject{name: "the pod", ResourceRequirements: corev1.ResourceRequirements{
		Requests: podresource.PodRequests(pod, options), Limits: podresource.PodLimits(pod, options),
	}}
}

func (r *request) enforceItem(l *limitRange, item corev1.LimitRangeItem, s subject) {
	refuse := func(written bool, allowed, found, fix string) {
		r.refuseResources(written, fmt.Sprintf("the LimitRange %s allows a %s %s, and %s %s", l.name, strings.ToLower(string(item.Type)), allowed, s.name, found),
			fix+", or change the LimitRange")
	}
	for _, name := range names(item.Min) {
		least := item.Min[name]
		allowed := fmt.Sprintf("no less than %s of %s", &least, name)
		if request, set := s.Requests[name]; !set {
			refuse(false, allowed, "asks for none", "set requests."+string(name))
		} else if request.Cmp(least) < 0 {
			refuse(s.writesRequest(name), allowed, "asks for "+request.String(), "raise requests."+string(name))
		} else if limit, set := s.Limits[name]; set && limit.Cmp(least) < 0 {
			refuse(s.writesLimit(name), allowed, "has a limit of "+limit.String(), "raise limits."+string(name))
		}
	}
	for _, name := range names(item.Max) {
		most := item.Max[name]
		allowed := fmt.Sprintf("at most %s of %s", &most, name)
		if limit, set := s.Limits[name]; !set {
			refuse(false, allowed, "has no limit for it", "set limits."+string(name))
		} else if limit.Cmp(most) > 0 {
			refuse(s.writesLimit(name), allowed, "has a limit of "+limit.String(), "lower limits."+string(name))
		} else if request := s.Requests[name]; request.Cmp(most) > 0 {
			refuse(s.writesRequest(name), allowed, "asks for "+request.String(), "lower requests."+string(name))
		}
	}
	for _, name := range names(item.MaxLimitRequestRatio) {
		ratio, request, limit := item.MaxLimitRequestRatio[name], s.Requests[name], s.Limits[name]
		allowed := fmt.Sprintf("a limit of at most %g times its request of %s", ratio.AsApproximateFloat64(), name)
		switch {
		case request.IsZero():
			refuse(false, allowed, "asks for none", "set requests."+string(name))
		case limit.IsZero():
			refuse(false, allowed, "has no limit for it", "set limits."+string(name))
		case thousandths(limit)/thousandths(request)*1000 > thousandths(ratio): // in floating point, to round as the server does
			refuse(s.writesLimit(name), allowed, fmt.Sprintf("asks for %s with a limit of %s", &request, &limit), "bring the request and the limit closer together")
		}
	}
}

package lint

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// TestShapesMatchTheAPITypes fails when a newer k8s.io/api brings a field that would be called unknown.
func TestShapesMatchTheAPITypes(t *testing.T) {
	var compare func(s *shape, api reflect.Type)
	compare = func(s *shape, api reflect.Type) {
		for api.Kind() == reflect.Pointer || api.Kind() == reflect.Slice {
			api = api.Elem()
		}
		var names []string
		if api.Kind() == reflect.Struct {
			for _, f := range reflect.VisibleFields(api) {
				name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
				names = append(names, name)
				if own := s.field(name); own != nil && own.shape != nil {
					compare(own.shape, f.Type)
				}
			}
		}
		if s != &podSpec && !slices.Equal(names, s.names()) {
			t.Errorf("%s has %v, but %s has %v", s.name, s.names(), api, names)
		}
	}
	compare(&podSpec, reflect.TypeFor[corev1.PodSpec]())
}

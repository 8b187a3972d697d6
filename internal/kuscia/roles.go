package kuscia

import (
	"slices"
	"strings"
)

// Roles splits a template's role as Kuscia does: spaces are kept, and no role is the one role "".
func Roles(role string) []string { return strings.Split(strings.Trim(role, ","), ",") }

// Select returns the index of the template that a party with the role gets.
func Select(templates []DeployTemplate, role string) (int, bool) {
	if i := slices.IndexFunc(templates, func(t DeployTemplate) bool { return slices.Contains(Roles(t.Role), role) }); i >= 0 {
		return i, true
	}
	for i, t := range slices.Backward(templates) {
		if t.Role == "" {
			return i, true
		}
	}
	return 0, role == "" && len(templates) > 0
}

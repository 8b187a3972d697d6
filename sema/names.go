package sema

import (
	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

// listedNames returns the items of the lists in a sound selector of pods, or nil if it has none.
// An item is listed if it stands in a list, directly or by way of a variable.
func (a *analyzer) listedNames(s ast.Selector, listed bool) *ir.Names {
	var names ir.Names
	a.collectNames(s, listed, &names)
	if len(names.Own)+len(names.Variables) == 0 {
		return nil
	}
	return new(names)
}

func (a *analyzer) collectNames(s ast.Selector, listed bool, names *ir.Names) {
	switch s := s.(type) {
	case *ast.Or:
		for _, operand := range s.Operands {
			a.collectNames(operand, true, names)
		}
	case *ast.And:
		if term := a.conjunction(s); listed && len(term) > 0 {
			names.Own = append(names.Own, ir.Name{Term: term, At: s.Span})
		}
		for _, operand := range s.Operands {
			a.collectNames(operand, listed && isReference(operand), names)
		}
	case *ast.Not:
		a.collectNames(s.X, false, names)
	case *ast.Paren:
		a.collectNames(s.X, listed, names)
	case *ast.Variable:
		v := a.variables[s.Name]
		if _, known := v.names[listed]; !known {
			v.names[listed] = a.listedNames(v.Value, listed)
		}
		if v.names[listed] != nil {
			names.Variables = append(names.Variables, v.names[listed])
		}
	case *ast.Pick:
		if s.Field == "kind" || !listed && len(s.Values) == 1 { // a kind is listed in case there is one
			return
		}
		for _, value := range s.Values {
			names.Own = append(names.Own, ir.Name{Term: pick(&ast.Pick{Field: s.Field, Values: []ast.Word{value}}).set[0], At: value.Span})
		}
	default:
		if term := a.plainTerm(s); listed && len(term) > 0 {
			names.Own = append(names.Own, ir.Name{Term: term, At: s.Where()})
		}
	}
}

func isReference(s ast.Selector) bool {
	_, is := s.(*ast.Variable)
	return is
}

// conjunction returns what the plain operands of an "and" ask for together. To leave out the others only widens it.
func (a *analyzer) conjunction(s *ast.And) (all selector.Term) {
	for _, operand := range s.Operands {
		if both, ok := all.And(a.plainTerm(operand)); ok {
			all = both
		}
	}
	return all
}

// plainTerm returns what a name, a label or a pick of one value asks for, and for all else nothing.
func (a *analyzer) plainTerm(s ast.Selector) selector.Term {
	switch s := s.(type) {
	case *ast.Name, *ast.Label:
	case *ast.Pick:
		if len(s.Values) > 1 {
			return nil
		}
	default:
		return nil
	}
	return a.atom(s, reading{subject: primaries}).set[0]
}

package kuscia

import "github.com/sclc/sclc/ast/diag"

// Outline is what is kept of one document or object, to be compared with the others once its tree is gone.
type Outline struct {
	Image     Mention          // an AppImage's name
	Templates []DeployTemplate // of an AppImage or a bare list
	Parties   []Party          // of a deployment, task or job
	Mounts    []Mention        // the subPaths of a bare list
	Keys      []string         // of a bare map of config templates
	Ports     []Mention        // the ports that those templates ask for
	Doubts    []Doubt          // about their variables
}

// Doubt is a finding that stands unless a deploy template defines the variable.
type Doubt struct {
	Variable string
	Finding  diag.Diagnostic
}

// Mention is a name and where it is written.
type Mention struct {
	Name string
	At   diag.Span
}

// Party asks an AppImage for the template of a role.
type Party struct{ Image, Role Mention }

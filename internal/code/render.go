package code

// Rendering Kuscia's config templates.
const (
	ConfigTemplate Code = "config-template"
	EmptyValue     Code = "empty-value"
	ConfigQuirk    Code = "config-quirk"
	CannotRender   Code = "cannot-render"
)

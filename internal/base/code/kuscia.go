package code

// Rules on Kuscia's templates.
const (
	KusciaUnsupported Code = "kuscia-unsupported"
	KusciaRewrites    Code = "kuscia-rewrites-selector"
	KusciaAffinity    Code = "kuscia-affinity"
	KusciaDropped     Code = "kuscia-dropped-field"
	KusciaDisplaced   Code = "kuscia-displaced-affinity"
)

// Kuscia's own objects.
const (
	KusciaBroken   Code = "kuscia-broken"
	KusciaRole     Code = "kuscia-role"
	KusciaPolicy   Code = "kuscia-policy"
	KusciaPort     Code = "kuscia-port"
	KusciaRegistry Code = "kuscia-no-registry"
	KusciaNoImage  Code = "kuscia-no-appimage"
)

// Rendering Kuscia's config templates.
const (
	ConfigTemplate Code = "config-template"
	EmptyValue     Code = "empty-value"
	ConfigQuirk    Code = "config-quirk"
	CannotRender   Code = "cannot-render"
)

// KusciaLabel is about the way from an AppImage to image labels and back.
const KusciaLabel Code = "kuscia-label"

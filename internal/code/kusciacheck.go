package code

// Kuscia's own objects.
const (
	KusciaBroken   Code = "kuscia-broken"
	KusciaRole     Code = "kuscia-role"
	KusciaPolicy   Code = "kuscia-policy"
	KusciaPort     Code = "kuscia-port"
	KusciaRegistry Code = "kuscia-no-registry"
	KusciaNoImage  Code = "kuscia-no-appimage"
)

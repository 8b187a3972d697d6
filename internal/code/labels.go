package code

// KusciaLabel is about the way from an AppImage to image labels and back.
const KusciaLabel Code = "kuscia-label"

package code

// NotImported is about a constraint that "sclc import" leaves in its manifest.
const NotImported Code = "not-imported"

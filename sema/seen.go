package sema

import "github.com/sclc/sclc/internal/driver"

// Seen tells "all is well" from "nothing was read". It counts the Files, Overlays, Workloads and Constraints that were
// judged, and lists the files that were Skipped. When rules are judged alone, they are the constraints.
// Blocks counts the placement, in Helm values and the like, whose pods are not known: a check only lints that.
type Seen = driver.Seen

// Skipped is the name of a File that was passed over, and the Reason.
type Skipped = driver.Skipped

// Reason says why a file was passed over.
type Reason = driver.Reason

// The reasons.
const (
	Template       = driver.Unrendered // it is among a chart's templates, or has a placeholder
	NoManifest     = driver.NoManifest // it holds no Kubernetes object
	TooLarge       = driver.TooLarge
	Excluded       = driver.Excluded
	KustomizeInput = driver.KustomizeInput // a kustomization takes it as data, or as the config of a transformer
	Unparsable     = driver.Unparsable     // if only some of its documents are, the others were judged
)

//go:build !unix

package files

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a new file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

func isOwn(fs.FileInfo) bool { return false }

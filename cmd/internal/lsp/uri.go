package lsp

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/sclc/sclc/internal/base/xslices"
)

// pathOf returns the path that a URI names, or "" if it names no file.
func pathOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return ""
	}
	if rest := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(rest) != "" { // /C:/rules
		return filepath.FromSlash(rest)
	}
	return filepath.FromSlash(u.Path)
}

func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func pathsOf(all []namedURI) []string {
	return xslices.Filter(xslices.Map(all, func(u namedURI) string { return pathOf(u.URI) }), func(path string) bool { return path != "" })
}

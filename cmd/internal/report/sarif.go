package report

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/docs"
	"github.com/sclc/sclc/internal/base/xslices"
)

// The part of SARIF 2.1.0 that diagnostics need.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules,omitempty"`
	}
	sarifRule struct {
		ID   string    `json:"id"`
		Help sarifText `json:"help,omitzero"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		Level     diag.Severity   `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
		Related   []sarifLocation `json:"relatedLocations,omitempty"`
	}
	sarifLocation struct {
		ID       int           `json:"id,omitempty"`
		Physical sarifPhysical `json:"physicalLocation,omitzero"`
		Message  sarifText     `json:"message,omitzero"`
	}
	sarifPhysical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
)

func newSARIF(found diag.List, version string) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(found))}
	run.Tool.Driver = sarifDriver{Name: "sclc", Version: version}
	help := map[string]string{}
	for _, section := range docs.Diagnostics() {
		help[section.Code] = section.Text
	}
	for _, code := range xslices.Unique(xslices.Map(found, func(d diag.Diagnostic) string { return d.Code })) {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{code, sarifText{help[code], help[code]}})
	}
	for i, d := range found {
		result := sarifResult{RuleID: d.Code, Level: d.Severity, Message: sarifText{Text: d.Message + Help("\n", d)}}
		if d.Span.Source != nil {
			result.Locations = []sarifLocation{{Physical: physical(d.Span)}}
		}
		for j, r := range d.Related {
			result.Related = append(result.Related, sarifLocation{j + 1, physical(r.Span), sarifText{Text: r.Message}})
		}
		run.Results[i] = result
	}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func physical(span diag.Span) (p sarifPhysical) {
	at := place(span)
	if at.Line == 0 {
		return p
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(at.File))}
	if filepath.IsAbs(at.File) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	p.Artifact.URI = uri.String()
	p.Region = sarifRegion{at.Line, at.Column, at.EndLine, at.EndColumn}
	return p
}

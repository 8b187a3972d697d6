package parser_test

import (
	"testing"

	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// FuzzParser takes any bytes through the whole front end and the prover. Each finding must have a place and a fix.
func FuzzParser(f *testing.F) {
	f.Add([]byte("let $s = db, cache\nrequired： web ^ self same revision\npreferred:80 web & $s per zone in *\n"))
	f.Add([]byte("default per zone\nrequired: a @ not (c > 7, d:*)\nrequired: * tolerates k=v:NoExecute for 5\nrequired: a max 2 of b"))
	f.Add([]byte("required: a & b, c\nrequired: b & a\nrequired: a ^ c\npreferred: kind(Job) spread with tainted\nrquired app=="))
	f.Add([]byte("include \"a\"\ninclude：“\ntarget kubernetes v1.25.1\ntarget admission x\nrequired: a spread same b\nrequired: a max 1"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, found := parser.Parse("SCFile", data)
		program, more := sema.Analyze(file)
		found.Add(more...)
		found.Add(sema.Check(program, nil, sema.Options{})...)
		for _, d := range found {
			if d.Span.Line() < 1 || d.Span.End > len(file.Source.Text) || d.Span.Start > d.Span.End || d.Help == "" {
				t.Fatalf("%#v", d)
			}
		}
	})
}

package parser_test

import (
	"fmt"

	"github.com/sclc/sclc/parser"
)

func ExampleParse() {
	_, found := parser.Parse("SCFile", []byte("required: web ^ db\nreqiured: web & cache\n"))
	for _, d := range found {
		fmt.Println(d)
		fmt.Println(d.Help)
	}
	// Output:
	// SCFile:2:1: error: unknown keyword "reqiured" [syntax]
	// did you mean "required"?
}

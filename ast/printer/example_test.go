package printer_test

import (
	"fmt"

	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/parser"
)

func ExampleFormat() {
	file, _ := parser.Parse("SCFile", []byte("required： appa^appb # never\nPreferred：80 appa&appc,appd # if it can\n"))
	fmt.Printf("%s", printer.Format(file))
	// Output:
	// required:    appa ^ appb       # never
	// preferred:80 appa & appc, appd # if it can
}

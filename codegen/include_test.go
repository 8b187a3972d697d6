package codegen_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// numberedFiles names each text by its index.
type numberedFiles []string

func (numberedFiles) Find(_, path string) (string, error) { return path, nil }

func (f numberedFiles) Read(name string) ([]byte, error) {
	i, err := strconv.Atoi(name)
	return []byte(f[i]), err
}

func TestLinesCompileAlikeInAnyFiles(t *testing.T) {
	lines := []string{
		"default per zone", "let $stores = db, $more", "let $more = cache", "target kubernetes 1.25",
		"required: cart ^ self", "required: cart ^ $stores per node", "preferred:7 cart & $stores", "preferred:7 cart & $stores",
		"preferred:9 cart @ disk:ssd", "required: cart @ pool:a, pool:b", "required: cart @ cores > 3", "required: cart spread 2",
		"required: cart spread with tainted", "required: cart tolerates spot:NoExecute for 5", "required: * tolerates spot:NoExecute for 50",
	}
	want := compiled(t, strings.Join(lines, "\n"), targetDeployment)
	testenv.Check(t, func(t *rapid.T) {
		texts := make([][]string, rapid.IntRange(2, 5).Draw(t, "files"))
		for _, line := range lines {
			i := rapid.IntRange(0, len(texts)-1).Draw(t, "file")
			texts[i] = append(texts[i], line)
		}
		for i := 1; i < len(texts); i++ {
			for _, from := range rapid.SliceOfN(rapid.IntRange(0, i-1), 1, 3).Draw(t, "includers") {
				texts[from] = append(texts[from], fmt.Sprintf(`include "%d"`, i))
			}
		}
		var files numberedFiles
		for _, text := range texts {
			files = append(files, strings.Join(rapid.Permutation(text).Draw(t, "order"), "\n"))
		}
		file, syntax := parser.Parse("0", []byte(files[0]))
		unread := parser.ReadIncludes(file, files)
		program, semantic := sema.Analyze(file)
		out, found := codegen.Compile(program, []sema.Manifest{{Name: "in.yaml", Data: []byte(targetDeployment)}}, codegen.Options{})
		if found = slices.Concat(syntax, unread, semantic, found); found.HasErrors() {
			t.Fatalf("%v", found)
		}
		sameText(t, "the files compile to something else", string(out.Bytes()), want)
	})
}

package importer_test

import (
	"bufio"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/cmd/internal/importer"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/sema"
)

// dataOf reads a stream as kubectl does, without the compiler's help. A document that it refuses stands as its text.
func dataOf(text string) (all []any) {
	documents := kyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for {
		document, err := documents.Read()
		if err != nil {
			return all
		}
		var v any
		if yaml.Unmarshal(document, &v) != nil {
			v = string(document)
		}
		all = append(all, v)
	}
}

// countItems counts the terms, spread constraints and tolerations in some data.
func countItems(data any) (count int) {
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, value := range v {
				walk(path+"."+key, value)
			}
		case []any:
			if strings.Contains(path, ".spec.") && slices.ContainsFunc([]string{"Execution", ".nodeSelectorTerms", "spec.tolerations", "spec.topologySpreadConstraints"},
				func(end string) bool { return strings.HasSuffix(path, end) }) {
				count += len(v)
				return
			}
			for _, item := range v {
				walk(path+"[]", item)
			}
		}
	}
	walk("", data)
	return count
}

func TestCorpus(t *testing.T) {
	total, imported, marked, holding := 0, 0, 0, 0
	err := filepath.WalkDir(filepath.Join(testenv.Data(t), "corpus"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !files.HasManifestEnding(path) {
			return err
		}
		data, err := os.ReadFile(path)
		items := countItems(dataOf(string(data)))
		if items == 0 {
			return err
		}
		total, holding = total+items, holding+1
		result, found, err := importer.Import(t.Context(), []sema.Manifest{{Name: path, Data: data}}, sema.Options{})
		for _, d := range found {
			t.Log(d)
		}
		if result == nil {
			return err
		}
		for _, d := range result.Unmarked {
			t.Log(d)
		}
		after := checkOnlyMarked(t, string(data), result)
		removable := items - countItems(dataOf(compiled(t, nil, after)))
		if removable != result.Imported && len(result.Unmarked) == 0 {
			t.Errorf("%s: %d items are imported, but %d go with their rules", path, result.Imported, removable)
		}
		imported, marked = imported+result.Imported, marked+removable
		return nil
	})
	t.Logf("imported %d of %d items in %d files, and marked %d", imported, total, holding, marked)
	if err != nil || total == 0 || imported*100 < total*95 {
		t.Errorf("want 95%% imported; error: %v", err)
	}
}

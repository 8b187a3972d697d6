package importer_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/cmd/internal/importer"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/sema"
)

// placements lists every term, spread constraint and toleration under its path, without the compiler's help.
func placements(data []byte) (all []string) {
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, value := range v {
				walk(path+"."+key, value)
			}
		case []any:
			placing := slices.ContainsFunc([]string{"Execution", ".nodeSelectorTerms", "spec.tolerations", "spec.topologySpreadConstraints"},
				func(end string) bool { return strings.HasSuffix(path, end) }) && strings.Contains(path, ".spec.")
			for i, item := range v {
				if placing {
					all = append(all, path+" "+canonical("", item))
				} else {
					walk(fmt.Sprint(path, i), item)
				}
			}
		}
	}
	documents := kyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data)))
	for i := 0; ; i++ {
		document, err := documents.Read()
		if err != nil {
			slices.Sort(all)
			return all
		}
		var v any
		if yaml.Unmarshal(document, &v) == nil {
			walk(fmt.Sprint(i), v)
		}
	}
}

// canonical leaves out defaults and order, and has apimachinery read the selectors.
func canonical(key string, v any) string {
	var parts []string
	switch v := v.(type) {
	case nil:
	case map[string]any:
		if strings.HasSuffix(key, "Selector") {
			return canonicalSelector(v)
		}
		for key, value := range v {
			text := key + "=" + canonical(key, value)
			if !slices.Contains([]string{key + "=", "operator=Equal", "nodeAffinityPolicy=Honor", "nodeTaintsPolicy=Ignore", "minDomains=1"}, text) {
				parts = append(parts, "("+text+")")
			}
		}
	case []any:
		for _, item := range v {
			parts = append(parts, "["+canonical("", item)+"]")
		}
	default:
		return fmt.Sprint(v)
	}
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), "")
}

func canonicalSelector(v map[string]any) string {
	var s metav1.LabelSelector
	if data, _ := json.Marshal(v); json.Unmarshal(data, &s) != nil {
		return string(data)
	}
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: "In", Values: []string{s.MatchLabels[key]}})
	}
	s.MatchLabels = nil
	return metav1.FormatLabelSelector(&s)
}

func TestCorpus(t *testing.T) {
	total, imported, holding := 0, 0, 0
	err := filepath.WalkDir(filepath.Join(testenv.Data(t), "corpus"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !files.HasManifestEnding(path) {
			return err
		}
		data, err := os.ReadFile(path)
		before := placements(data)
		if len(before) == 0 {
			return err
		}
		total, holding = total+len(before), holding+1
		result, found, err := importer.Import(t.Context(), []sema.Manifest{{Name: path, Data: data}}, sema.Options{})
		for _, d := range found {
			t.Log(d)
		}
		if result == nil {
			return err
		}
		if imported += result.Imported; result.Imported > len(before) || result.Imported < len(before) && len(found) == 0 {
			t.Logf("%s: imported %d of %d, with no note", path, result.Imported, len(before))
		}
		t.Logf("%s", result.Rules)
		for _, change := range result.Changes {
			if after := placements(change.New); !sameMeaning(before, after) {
				t.Errorf("%s had\n%s\nand has\n%s", path, strings.Join(before, "\n"), strings.Join(after, "\n"))
			}
		}
		return nil
	})
	t.Logf("imported %d of %d items in %d files", imported, total, holding)
	if err != nil || total == 0 || imported*100 < total*95 {
		t.Errorf("want 95%% imported; error: %v", err)
	}
}

// sameMeaning knows that only a wish counts twice, and that to avoid a or b is to avoid each.
func sameMeaning(before, after []string) bool {
	avoidsSome := regexp.MustCompile(`^(\S+podAntiAffinity\.required\S+ \(labelSelector=\S+ in \()([^)]+)(\)\).*)$`)
	normal := func(items []string) (all []string) {
		for _, item := range items {
			parts := avoidsSome.FindStringSubmatch(item)
			if parts == nil {
				all = append(all, item)
				continue
			}
			for value := range strings.SplitSeq(parts[2], ",") {
				all = append(all, parts[1]+value+parts[3])
			}
		}
		slices.Sort(all)
		return slices.CompactFunc(all, func(a, b string) bool { return a == b && !strings.Contains(a, ".preferred") })
	}
	return slices.Equal(normal(before), normal(after))
}

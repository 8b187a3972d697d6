package codegen_test

import (
	"strings"
	"testing"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

const (
	apart      = "required: web ^ db\n"
	soundWeb   = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    metadata:\n      labels:\n        app: web\n    spec:\n      containers:\n      - name: c\n"
	webPodJSON = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web","labels":{"app":"web"}},"spec":{}}`
)

func programOf(rules string) *sema.Program {
	file, _ := parser.Parse("SCFile", []byte(rules))
	program, _ := sema.Analyze(file)
	return program
}

// Each file stands in a folder beside a sound one, where nothing else would tell that it was passed by.
func TestNoSlipIsSilent(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"app: web", "app: “web”", "curly quotes"},
		{"app: web", "“app”: web", "curly quotes"},
		{"app: web", "app: ｗeb", "U+FF57"},
		{"app: web", "app: web\u200b", "U+200B"},
		{"Deployment", "“Deployment”", "curly quotes"},
		{"apps/v1", "“apps/v1”", "curly quotes"},
		{"Deployment", "deployment", "did you mean Deployment?"},
		{"apiVersion: apps/v1\n", "", `add "apiVersion: apps/v1"`},
		{"apps/v1", "v1", `write "apiVersion: apps/v1"`},
		{"kind:", "Kind:", "there is no kind"},
		{"labels:", "Labels:", "did you mean labels?"},
		{"  ", "\u00a0\u00a0", "no-break"},
		{"apps/v1", "example.com/v1", "--template-path Deployment=spec.template"},
		{"apps/v1\nkind: Deployment", "example.com/v1\nkind: Added", "no pod template at spec.templat,"},
		{"\n  ", "\r  ", "lone carriage return"},
		{"- name: c\n", "- name: c\n\ufeff---\n", "byte-order mark"},
		{"apiVersion", "\ufeff# caf\xe9\napiVersion", "marked as UTF-8"},
		{"apiVersion", "\xff\xfe\x00\x00a\x00\x00\x00piVersion", "UTF-32"},
		{"app: web", "app: ${APP}", ""},
		{"apps/v1\nkind: Deployment", "v1\nkind: Other", ""},
	} {
		_, found := codegen.Compile(programOf(apart), []sema.Manifest{
			{Name: "sound.yaml", Data: []byte(soundWeb)},
			{Name: "slip.yaml", Data: []byte(strings.ReplaceAll(soundWeb, c.from, c.to)), InFolder: true},
		}, codegen.Options{Options: sema.Options{TemplatePaths: []string{"Added=spec.templat"}}})
		said := ""
		for _, d := range found {
			said += d.Message + "; " + d.Help + "\n"
		}
		if !strings.Contains(said, c.want) || c.want == "" && said != "" {
			t.Errorf("with %q for %q: got %q, want %q", c.to, c.from, said, c.want)
		}
	}
}

func TestJoinedFilesMayEachHaveAByteOrderMark(t *testing.T) {
	join := func(doc string) string { return "---\n\ufeff" + doc + "--- # next\r\n\ufeff# web\n" + doc }
	out := compiled(t, apart, join(soundWeb))
	sameText(t, "not as the files on their own", out, join(compiled(t, apart, soundWeb)))
	sameText(t, "not given back", compiled(t, "", out), join(soundWeb))
}

func TestSeveralJSONFilesMakeAYAMLStream(t *testing.T) {
	out, found := codegen.Compile(programOf(apart), []sema.Manifest{
		{Name: "run.json", Data: []byte(webPodJSON + webPodJSON)}, {Name: "web.yaml", Data: []byte(soundWeb)},
	}, codegen.Options{})
	if out == nil {
		t.Fatal(found)
	}
	one := "---\n" + compiled(t, apart, webPodJSON) + "\n"
	sameText(t, "not one document to a value", string(out.Bytes()), one+one+"---\n"+compiled(t, apart, soundWeb))
}

func TestABareKeyGoesWithItsGeneratedItems(t *testing.T) {
	bare := strings.Replace(soundWeb, "      containers:", "      affinity:\n      containers:", 1)
	out := compiled(t, apart, bare)
	sameText(t, "the key is not filled", out, compiled(t, apart, soundWeb))
	sameText(t, "the key stays", compiled(t, "", out), soundWeb)
}

func TestAMissingSelectionIsOneFinding(t *testing.T) {
	_, found := tryCompile(apart, soundWeb, codegen.Options{Select: []string{"Deployment/wbe"}})
	if len(found) != 1 || found[0].Code != "no-such-workload" {
		t.Fatal(found)
	}
}

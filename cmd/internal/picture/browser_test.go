package picture_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp/kb"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/picture"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

func written(t *testing.T, a plan.Answer) string {
	var page strings.Builder
	must(t, picture.Write(&page, a))
	return page.String()
}

// undecided is a page on which the time ran out for a loss, which no input brings about at will.
func undecided(t *testing.T) string {
	page := staged(t, deployment("web", 1, "1", ""), nodeText("n1", "a", "cpu: 2, memory: 4Gi", "")).page(t)
	return regexp.MustCompile(`,"why":\{[^}]*\}`).ReplaceAllString(strings.ReplaceAll(page, `"decided":true`, `"decided":false`), "")
}

func TestDraws(t *testing.T) {
	b := open(t, shop("--lose", "zone").page(t))
	b.want(".zone h2", "zone-a", "zone-b", "zone-c")
	b.want(card("node-a1")+" .pod.planned", "api", "web")
	b.want(card("node-a1")+" .pod:not(.planned)", "db")
	b.want(card("node-a1")+" .meter", "CPU 56%", "Memory 53%", "Pods 10%") // 2250m of 4, 8.5Gi of 16Gi, 3 of 30
	if share := eval[float64](b, shown(card("node-a1")+" .bar i")+".map(e => e.offsetWidth / e.parentNode.offsetWidth)[0]"); share < 0.54 || share > 0.58 {
		t.Errorf("the bar of 56%% is filled to %.2f", share)
	}
	b.want(card("node-a3")+" .tag", "taint spot")
	b.want(card("node-c3")+" .tag", "cordoned")
	b.wantIn(".finding.warning", "lost-replicas", "app.yaml:67:11", "leaves Deployment/worker with 4 of its 5 replicas", "required: worker @ pool:spot", "Help: keep room to spare")
	b.want(".finding.warning mark", "resources", "worker @ pool:spot")

	b.load(crowded(t).page(t))
	b.want("#homeless h2", "2 pods with no node")
	b.want("#homeless .pod", "✕web", "✕web")
	b.want("#loss-remarks", "Losses are tried only when the pods fit.")

	b.load(staged(t, deployment("web", 2, "750m", ""), "", "--zones", "1", "--per-zone", "1").page(t))
	b.want(card("node-1")+" :is(.tag, .meter)", "size unknown", "CPU 1.5", "Memory 1Gi", "Pods 2")
	b.want(".bar")

	b.load(pooled(t, 4).page(t))
	b.want("#map .link", "n1", "new-burst-1")
	b.wantIn(card("new-burst-1"), "new from NodePool burst")
	b.wantIn("#about-cluster", "2 of 2 on nodes with a size")
	b.click("#losses button", "zone a")
	b.want(card("new-burst-2")+" .pod", "+web", "+web", "+web", "+web")
}

func TestChoices(t *testing.T) {
	page := shop().page(t)
	for name, choose := range map[string]func(b *tab, selector, text string){
		"mouse": (*tab).click,
		"keyboard": func(b *tab, selector, text string) {
			b.tabTo(selector, text)
			b.press(kb.Enter)
			if selector != ".close" && !eval[bool](b, fmt.Sprintf(`document.activeElement.matches(%q) && getComputedStyle(document.activeElement).outlineStyle == "solid"`, selector)) {
				b.t.Errorf("%s does not keep a focus that shows", selector)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := open(t, page)
			choose(b, "#workloads button", "search")
			b.want("#map .pod:not(.dimmed)", "search", "search")
			b.want(`#workloads [aria-pressed="true"] .name`, "search")
			b.want("#about-workload .link", "node-a2", "node-c2")
			b.want("#status", "Showing 2 pods of search.")
			choose(b, ".close", "")
			b.want("#map .pod:is(.lit, .dimmed)")

			choose(b, "#losses button", "zone-a")
			b.want("#map .lost .link", "node-a1", "node-a2", "node-a3")
			b.want("#map .pod.down", "✕db", "✕worker")
			b.want("#about-loss h3", "Do not come back: 2", "Come back: 8")
			b.wantIn("#about-loss .down", "out of reach of the claim data-db-0", "run out of cpu")
			b.wantIn("#about-loss .leaves", "worker → node-b3 ×2")
			b.want(card("node-b3")+" .arrives", "+worker", "+worker")
			b.wantIn(card("node-b3"), "CPU 100%")

			choose(b, card("node-c3")+" .lose", "")
			b.want("#map .lost .link", "node-c3")
			b.want("#map .arrives", "+mail")
			b.want("#status", "Showing the loss of node-c3: all come back.")

			choose(b, card("node-a3")+" .link", "")
			b.wantIn("#about-node", "3 of 4 · 75%", "taint spot:NoSchedule", "pool=spot")
			b.press(kb.Escape)
			b.want(`[aria-pressed="true"], .lost, .arrives`)
		})
	}
}

func TestAPodChoosesItsWorkload(t *testing.T) {
	b := open(t, shop().page(t))
	b.click("#map .pod", "db")
	b.want("#map .lit", "db", "db", "db")
	b.click("#losses button", "zone-b")
	b.wantIn("#about-loss", "Takes 3 nodes and 1 pod of db.")
}

func TestPodsThatNoLossMoves(t *testing.T) {
	b := open(t, staged(t, controller("DaemonSet", "logs", 0, "100m", ""), "", "--zones", "2", "--per-zone", "1").page(t))
	b.click("#losses button", "zone-a")
	b.want("#about-loss h3", "Go with their nodes: 1")
	b.want("#map .pod.ends", "logs")

	b.load(undecided(t)).click("#losses button", "zone a")
	b.want(`#losses [aria-pressed="true"] .tag`, "undecided")
	b.want("#about-loss h3", "Undecided when the time ran out: 1")
	b.want("#map .pod", "?web")
}

func TestManyFindingsFoldWithTheWorstFirst(t *testing.T) {
	found := slices.Repeat(diag.List{{Code: "c", Severity: diag.Note, Message: "<u>minor</u>"}}, 99)
	found.Add(diag.Diagnostic{Code: "c", Severity: diag.Error, Message: "grave"})
	b := open(t, written(t, plan.Answer{Result: solver.Result{Verdict: solver.Unknown, Found: found}}))
	b.want("#verdict .tag", "1 error", "99 notes")
	b.want(".finding:first-of-type p", "grave")
	b.click("summary", "70 more")
	if n := strings.Count(b.texts("#findings")[0], "<u>minor</u>"); n != 99 || b.count("details pre") != 1 || b.count(".finding") != 30 {
		t.Errorf("%d notes can be read, beside %d cards", n, b.count(".finding"))
	}
}

func TestWithoutJavaScript(t *testing.T) {
	b := newTab(t)
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.load(crowded(t).page(t))
	b.want("h1, noscript p", "impossible", "The picture of the cluster needs JavaScript.")
	b.wantIn(".finding", "3 of 5 web pods fit", "Help: add nodes")
	b.want("button, input")
}

// Every tab watches its requests. This shows that it would see one, and that the policy stops one.
func TestNothingComesFromOutside(t *testing.T) {
	var served atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
	defer server.Close()
	has := func(faults []string, text string) bool { return strings.Contains(strings.Join(faults, "\n"), text) }

	page := strings.Replace(shop().page(t), "<main>", `<main><img src="`+server.URL+`/logo"><script>document.title = "ran"</script>`, 1)
	b := open(t, page)
	if faults := b.takeFaults(); served.Load() > 0 || eval[string](b, "document.title") == "ran" || !has(faults, "Content Security Policy") {
		t.Errorf("the policy let an image or a script through: %q", faults)
	}
	b.load(strings.Replace(page, "Content-Security-Policy", "none", 1))
	if faults := b.takeFaults(); served.Load() == 0 || eval[string](b, "document.title") != "ran" || !has(faults, "request: "+server.URL) {
		t.Errorf("with no policy, %d requests were served and the tab saw %q", served.Load(), faults)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const odd = `</script><script>document.title="ran"</script><u id='x'>"&amp;<!--`
	s := staged(t, "", nodeText("n"+odd, "z"+odd, "cpu: 2, memory: 4Gi", fmt.Sprintf("taints: [{key: k, value: %q, effect: PreferNoSchedule}]", odd), fmt.Sprintf("team: %q", odd))+
		fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %q}, spec: %s}\n", "p"+odd, podSpec("1", fmt.Sprintf("nodeName: %q", "n"+odd))), "--lose", "zone")
	source := &diag.Source{Name: "f" + odd, Text: "s" + odd + "\u202e"}
	finding := diag.Diagnostic{Code: "c", Severity: diag.Error, Message: "m" + odd, Help: "h" + odd, Span: source.Span(3, 12)}.WithRelated(source.Span(0, 1), "r%s", odd)

	// Without the policy, markup that got through would run.
	b := newTab(t)
	load := func(page string) { b.load(strings.Replace(page, "Content-Security-Policy", "none", 1)) }
	isText := func() {
		t.Helper()
		if eval[bool](b, `document.title == "ran" || document.querySelector("u") != null || document.scripts.length > 2`) {
			t.Error("some text was taken for markup")
		}
	}
	load(s.page(t))
	for _, button := range []string{"#workloads button", "#losses button", "#map .link"} {
		b.click(button, "")
	}
	b.want(".zone h2, #map .link", "z"+odd, "n"+odd)
	b.want("#about-workload h2", "p"+odd)
	b.wantIn("#about-node", "taint k="+odd, "team="+odd)
	b.wantIn(".finding", "Pod/p"+odd)
	isText()

	load(written(t, plan.Answer{Result: solver.Result{Verdict: solver.Unknown, Found: diag.List{finding}, Assurances: []string{"All is well."}}, Add: []plan.Addition{{Like: "a" + odd, Count: 2}}}))
	b.wantIn(".finding", "f"+odd+":1:4", "m"+odd, "s"+odd+"<U+202E>", "r"+odd, "h"+odd)
	b.want("#verdict li", "All is well.", "To add: 2 nodes like a"+odd+".")
	isText()
}

// faintTexts finds each text whose contrast with what lies behind it is under 4.5, as WCAG measures it.
const faintTexts = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const luminance = (...layers) => {
		for (const colour of layers) {
			canvas.fillStyle = colour;
			canvas.fillRect(0, 0, 1, 1);
		}
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : ["white"];
	return [...document.body.querySelectorAll("*")].filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.data?.trim())).flatMap(e => {
		const ratio = luminance(...behind(e), getComputedStyle(e).color) / luminance(...behind(e));
		return Math.max(ratio, 1 / ratio) < 4.5 ? [e.className + " " + e.textContent + ": " + Math.max(ratio, 1 / ratio).toFixed(2)] : [];
	});
})()`

func TestContrast(t *testing.T) {
	var hues strings.Builder // more workloads than there are hues, each with a pod that runs and one that is planned
	cluster := nodeText("n1", "a", "cpu: 64, memory: 64Gi", "") + nodeText("n2", "b", "cpu: 64, memory: 64Gi", "")
	for i := range 12 {
		hues.WriteString(deployment(fmt.Sprint("w", i), 2, "1", ""))
		cluster += replica(fmt.Sprint("old", i), 0, "n1", "1")
	}
	b, backgrounds := newTab(t), map[string]bool{}
	check := func(state string) {
		for _, scheme := range []string{"light", "dark"} {
			b.prefer(scheme)
			backgrounds[eval[string](b, "getComputedStyle(document.body).backgroundColor")] = true
			if faint := eval[[]string](b, faintTexts); len(faint) > 0 {
				t.Errorf("%s, %s: %q", state, scheme, faint)
			}
		}
	}
	for name, page := range map[string]string{"shop": shop("--lose", "zone").page(t), "hues": staged(t, hues.String(), cluster).page(t), "crowded": crowded(t).page(t), "undecided": undecided(t)} {
		b.load(page)
		check(name)
		for _, button := range []string{"#losses button", "#workloads button", "#map .link"} {
			if b.count(button) > 0 {
				b.click(button, "")
				check(name + " after " + button)
			}
		}
	}
	if len(backgrounds) != 2 {
		t.Errorf("light and dark have the backgrounds %v", backgrounds)
	}
	eval[string](b, `document.querySelector("h1").style.color = "#555"`)
	if faint := eval[[]string](b, faintTexts); len(faint) != 1 {
		t.Errorf("a grey heading on a dark page gives %q", faint)
	}
}

func TestNarrowWindow(t *testing.T) {
	name := "ip-10-0-0-1." + strings.Repeat("long", 12)
	b := newTab(t)
	b.resize(320, 640)
	for _, s := range []scene{shop("--lose", "zone"), staged(t, deployment(strings.Repeat("long", 15), 3, "1", ""), nodeText(name, name, "cpu: 4, memory: 4Gi", "")), fleet(t, 150, 4)} {
		b.load(s.page(t)).click("#workloads button", "")
		b.click("#map .lose", "")
		if over := eval[int](b, "document.documentElement.scrollWidth - innerWidth"); over > 0 {
			t.Errorf("%v: the page is %d px too wide", s.args, over)
		}
		if top := eval[float64](b, `document.getElementById("about-loss").getBoundingClientRect().top`); top < 0 || top > 540 {
			t.Errorf("%v: the details of the choice are out of view, at %.0f px", s.args, top)
		}
	}
}

func TestLargeClusterIsGrouped(t *testing.T) {
	page := fleet(t, 5000, 4).page(t)
	b := open(t, page)
	isSmall := func() {
		t.Helper()
		if n := eval[int](b, `document.querySelectorAll("*").length`); n > 2000 {
			t.Errorf("the page has %d elements", n)
		}
	}
	squares := func(selector string) int {
		return eval[int](b, shown("#map path"+selector)+`.reduce((n, e) => n + e.getAttribute("d").split("M").length - 1, 0)`)
	}
	// Three types of node, and the cordoned ones of two of them.
	b.want(".zone:first-child .group > .heading b", "949 nodes", "474 nodes", "238 nodes", "4 nodes", "2 nodes")
	b.wantIn(".group > .heading", "m.4xlarge · 16 CPU", "taint dedicated=batch:PreferNoSchedule", "cordoned")
	equal(t, "squares and cards", []int{squares(""), b.count(".node")}, 5000, 0)
	isSmall()

	b.click("#find", "")
	b.press("node-432" + kb.Enter)
	b.want("#matches", "0 workloads and 11 nodes")
	b.want("#map .node .link:focus, #about-node h2", "node-432", "node-432")

	b.press(kb.Escape)
	b.click("#map .squares", "")
	if chosen := b.texts("#map .node.chosen .link"); len(chosen) != 1 {
		t.Errorf("a click on the first square chose %q", chosen)
	} else {
		b.press(kb.Escape)
		b.tabTo("#map .more", "Show nodes")
		b.press(kb.Enter)
		b.want("#map .link:focus", chosen...) // both are the fullest of the group
	}

	b.load(page).click("#find", "")
	b.press("billing-4999" + kb.Enter)
	holders := b.texts("#about-workload .link")
	if len(holders) == 0 || squares(".holds") != len(holders) {
		t.Errorf("%d squares are lit for a workload on %q", squares(".holds"), holders)
	}
	b.press(kb.Escape)
	b.click("#losses button", "zone-b")
	if gone := squares(".gone"); gone != 1667 || squares(".receives") == 0 || !slices.Contains(b.texts("#about-loss h2"), "Loss of zone-b") {
		t.Errorf("the loss of zone-b takes %d squares, and %d receive its pods", gone, squares(".receives"))
	}
	isSmall()
}

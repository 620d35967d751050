package page

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"plumb/internal/testenv"
)

const (
	rows    = ".row > .head .address"
	focused = ".head:focus-visible .address"
	current = `.row[aria-current="true"]`
	chosen  = "#chosen > .head .address"
)

var servers = []string{"module.app.fake_thing.server[0]", "module.app.fake_thing.server[1]", "module.app.fake_thing.server[2]"}

func TestPage(t *testing.T) {
	b := browser(t)
	plumb := project(t, "mixed", nil)
	html := plumb.Run(t, "show", "-html", "saved")
	if strings.Contains(html, "hunter") {
		t.Error("the file holds a secret")
	}
	for _, c := range []struct {
		name, anchor string
		test         func(tab)
	}{
		{"summary", "", summary},
		{"filter", "", filter},
		{"search", "", search},
		{"folding", "#create=fake_thing.firewall", folding},
		{"following", "#output=output.address", following},
		{"graph", "#update=fake_thing.dns", graph},
		{"keyboard", "", keyboard},
		{"tabbing", "", tabbing},
		{"colours", "", colours},
		{"narrow", "", narrow},
		{"why", "", func(p tab) { sameAsWhy(p, plumb) }},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(open(b, t, html, c.anchor)) })
	}
	t.Run("empty", func(t *testing.T) {
		idle := testenv.NewTool(t, plumb.Program, testenv.Dir(t, map[string]string{"main.tf": "locals {}"}))
		idle.Run(t, "plan", "-out=saved")
		p := open(b, t, idle.Run(t, "show", "-html", "saved"), "")
		p.press("jkhrlegj/")
		p.want("h1", "No changes.")
		p.want("main section")
	})
	t.Run("markup", func(t *testing.T) {
		markup(open(b, t, project(t, "markup", nil).Run(t, "show", "-html", "saved"), ""))
	})
	t.Run("large", func(t *testing.T) {
		blocks := `resource "terraform_data" "link0" { triggers_replace = terraform_data.image.id }` + "\n"
		for i := 1; i < 200; i++ {
			blocks += fmt.Sprintf("resource \"terraform_data\" \"link%d\" { triggers_replace = terraform_data.link%d.id }\n", i, i-1)
		}
		large(open(b, t, project(t, "large", map[string]string{"links.tf": blocks}).Run(t, "show", "-html", "saved"), ""))
	})
}

func summary(p tab) {
	p.want("h1", "Plan: 1 to import, 6 to add, 5 to change, 6 to destroy.")
	p.want("#list h2", "To destroy 1", "To replace 5", "To forget, without destroying 1", "To update in place 5", "To create 1", "To import 1",
		"To move 1", "To read during apply 1", "Waiting for a later round 2", "Outputs 2", "Changed outside of plumb 1")
	p.want(".row.destroy .cause", "Cause: the configuration does not declare it")
	p.wantCount(".row.replace .cause", 5)
	p.wantWithin(".row.replace .cause", "fake_thing.network: size changes from 1 to 2, as set on main.tf line 7")
	p.want(".row.replace .head:has(.tag) .address", "fake_thing.signed") // creates first
	p.want(".row.forget .remark", "destroy = false is set in the configuration")
	p.wantWithin("#notices", "waits")
	p.wantWithin(".finding", "doubt", "fake_legacy.stuck", "check swallowed-edit", `configured: "new"`)
	p.press("e")
	p.wantWithin(".row.drift .diff", `-> "far"`)
	p.wantWithin(".row.output .diff", "password = (sensitive value)", "(known after apply)")
}

func filter(p tab) {
	p.click(".tile.destroy")
	p.click(".tile.create")
	p.want(rows, "fake_thing.database", "fake_thing.firewall")
	p.want(`.tile[aria-pressed="true"] b`, "1", "1")
	p.want("#tally", "2 of 21 match.")
	p.click("#clear")
	p.wantCount(rows, 21)

	// From the search box, Tab reaches the modules and then the types.
	p.press("\t" + kb.ArrowDown + kb.ArrowDown)
	p.want(rows, append(servers, "module.app.module.watch.fake_disk.log")...)
	p.press("\tfake_d")
	p.want(rows, "module.app.module.watch.fake_disk.log")
	p.press(kb.Escape)
	p.wantCount(rows, 21)
}

func search(p tab) {
	// The first word is in a diff that has not been drawn, and has letters that are shortcuts.
	p.press("/HTTPS 443\r\r")
	p.want(rows, "fake_thing.firewall")
	p.want(".diff mark", "https", "443")
	p.press("/server[1] replaced")
	p.want(rows, servers[1])
	p.press("(")
	p.want("#tally", "0 of 21 match.")
	p.press(kb.Escape)
	p.wantCount(rows, 21)
}

func folding(p tab) {
	p.want(focused, "fake_thing.firewall")
	p.wantCount(".diff", 1)
	p.wantCount(".fold", 1)
	lines := len(p.texts(".line"))
	p.press("\t\r")
	p.wantWithin(`.line:has(.fold[aria-expanded="false"])`, "items")
	p.wantCount(".line", lines-4)
	p.press(" ")
	p.wantCount(".line", lines)
	p.click(current + " > .head")
	p.wantCount(".diff", 0)
	p.click("#fold-button")
	p.wantCount(`.head[aria-expanded="true"]`, 21)
	p.press("e")
	p.wantCount(".details", 0)
}

func following(p tab) {
	steps := func(keys string, addresses ...string) {
		p.t.Helper()
		for i, address := range addresses {
			p.press(keys[i : i+1])
			p.want(focused, address)
		}
	}
	// The way back down is the way that was come, though the network has other effects.
	steps("hhhlllr", servers[1], "fake_thing.network", "fake_thing.network", servers[1], "output.address", "output.address", "fake_thing.network")
	p.wantWithin(current+" .why", "root cause because size changes from 1 to 2")
	p.wantWithin(current+" .effects", append(servers, "fake_thing.label", "data.fake_lookup.zone", "fake_thing.peer")...)
	for i := 0; i < 10 && !slices.Equal(p.texts("a:focus"), []string{"fake_thing.label"}); i++ {
		p.press("\t")
	}
	steps("\r", "fake_thing.label")
	if anchor := eval[string](p, "location.hash"); anchor != "#update=fake_thing.label" {
		p.t.Errorf("the link has led to %s", anchor)
	}

	// A cause is followed out of the filter, and to drift.
	p.press("/fake_thing.reader\r")
	p.want(rows, "fake_thing.reader")
	steps("h", "fake_thing.disk")
	p.want(current+".drift > .head .tag", "outside the filter")
}

func graph(p tab) {
	p.press("g")
	p.wantCount(".node", 19)
	p.want(".node .count", "×3")
	p.want(`.node[data-role="cause"] b`, "network", "app › server", "dns")
	p.wantCount(`.edge[data-role="cause"]`, 2)
	if x := eval[[]float64](p, `[...document.querySelectorAll('.node[data-role="cause"]')].map(n => n.offsetLeft)`); len(slices.Compact(x)) != 3 || !slices.IsSorted(x) {
		p.t.Errorf("causes are not left of their effects: %v", x)
	}
	p.press(kb.ArrowLeft)
	p.want(".node:focus-visible b", "app › server")
	p.want(chosen, servers[1])
	p.want(`.node[data-role="effect"] b`, "dns", "output.address")
	p.click(`[aria-label="Next instance"]`)
	p.want(chosen, servers[2])
	p.want(`.node[data-role="effect"] b`, "app.watch › log")
	p.click(".node.destroy")
	p.want(chosen, "fake_thing.database")

	p.press("/fake_thing.dns\r")
	p.want(".node.outside b", "network", "app › server")
	p.press("hg")
	p.want(focused, servers[1])
}

func keyboard(p tab) {
	p.press("jjjk")
	p.want(focused, "fake_thing.network")
	p.press("?")
	p.wantWithin("dialog", "root cause")
	p.press(" \t\rj")
	p.wantCount("dialog", 0)
	p.want(focused, "fake_thing.network") // the shortcuts are off
}

func tabbing(p tab) {
	for _, want := range []string{"Keys ?", "−1 destroy", "±5 replace"} {
		p.press("\t")
		p.want(":focus-visible", want)
		if outline := eval[string](p, `getComputedStyle(document.activeElement).outlineStyle`); outline != "solid" {
			p.t.Errorf("%s has the outline %s", want, outline)
		}
	}
}

func colours(p tab) {
	faint, err := os.ReadFile("testdata/contrast.js")
	check(p.t, err)
	p.press("/e\re")
	grounds := map[string]string{}
	for _, scheme := range []string{"light", "dark"} {
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		check(p.t, err)
		grounds[scheme] = eval[string](p, `getComputedStyle(document.body).backgroundColor`)
		for _, view := range []string{"list", "graph"} {
			if found := eval[[]string](p, string(faint)); len(found) > 0 {
				p.t.Errorf("too little contrast in the %s %s:\n%s", scheme, view, strings.Join(found, "\n"))
			}
			p.press("g")
		}
	}
	var light, dark int
	_, _ = fmt.Sscanf(grounds["light"], "rgb(%d", &light)
	if _, err := fmt.Sscanf(grounds["dark"], "rgb(%d", &dark); err != nil || light < 200 || dark > 50 {
		p.t.Errorf("the grounds are %v", grounds)
	}
}

func narrow(p tab) {
	p.do(chromedp.EmulateViewport(320, 640))
	for _, key := range []string{"e", "g"} {
		p.press(key)
		// The graph scrolls by itself.
		if beyond := eval[[]string](p, `[...document.querySelectorAll("body *:not(#canvas *)")]
			.filter(e => e.getBoundingClientRect().right > 320).map(e => e.outerHTML.slice(0, 80))`); len(beyond) > 0 {
			p.t.Errorf("after %s, these do not fit:\n%s", key, strings.Join(beyond, "\n"))
		}
	}
}

// sameAsWhy compares the chain of each change with what the why command prints.
func sameAsWhy(p tab, plumb testenv.Tool) {
	p.press("e")
	chains := eval[map[string][]string](p, `Object.fromEntries([...document.querySelectorAll(".row:not(.drift)")].map(row => [
		row.querySelector(".address").textContent,
		[...row.querySelectorAll(".why .address, .why p")].map(e => e.textContent.replace(/^root cause /, ""))]))`)
	if len(chains) != 20 {
		p.t.Fatalf("got %d chains", len(chains))
	}
	for address, chain := range chains {
		var want []string
		for line := range strings.Lines(plumb.Run(p.t, "why", "-no-color", address, "saved")) {
			if clause, ok := strings.CutPrefix(line, "  "); ok {
				want = append(want, strings.TrimSpace(clause))
			} else if name, _, ok := strings.Cut(line, " "); ok && name != "Root" {
				want = append(want, name)
			}
		}
		if !slices.Equal(chain, want) {
			p.t.Errorf("%s: the page has\n%s\nand why has\n%s", address, strings.Join(chain, "\n"), strings.Join(want, "\n"))
		}
	}
}

func markup(p tab) {
	const text = `</script><script>document.title='ran'</script><!--<img src=x onerror=alert(1)>{{script}}\u202e`
	p.press("e")
	p.wantWithin(".row.replace > .head .address", text)
	p.wantWithin(".row.replace .diff", `+ "`+text, ` = "`+text)
	p.wantWithin(".row.output .diff", text)
	p.wantWithin(".row.create .diff", text)
	p.wantWithin(".row.update .why", `"<u>\u202e</u>"`)
	p.wantWithin(".finding", `"<u>\u202e</u>"`)
	// A line of a value does not pass for a removal, or for plumb's note.
	p.wantWithin(".row.create .diff", "- kept # forces replacement")
	p.want(".row.create :is(.removed, .forces)")
	p.wantCount(".row.replace .forces", 1)

	p.click(".finding a")
	p.want(current+" > .head :is(.address, .tag)", "fake_legacy.stuck", "doubt")
	p.press("/<img\rg")
	p.wantWithin(chosen, text)
	if n := eval[int](p, `document.querySelectorAll("script, img, u").length`); n != 2 {
		p.t.Errorf("got %d elements, want the page's two scripts", n)
	}
	if all := eval[string](p, `document.title + document.querySelector("main").textContent`); !strings.HasPrefix(all, "Plumb: ") || strings.ContainsAny(all, "\u202e\x1b") {
		p.t.Errorf("a script has run, or a control character is left: %q", all)
	}
}

// large counts elements, which is what a page of this size would be slow from.
func large(p tab) {
	// A folded row has six, so drawing every row would make 60,000.
	small := func() {
		p.t.Helper()
		if n := eval[int](p, `document.querySelectorAll("*").length`); n > 15000 {
			p.t.Errorf("the page has %d elements", n)
		}
	}
	p.want(".tile b", "99", "201", "9,700")
	p.wantCount(rows, 10+50+10)
	p.click("#destroy-heading ~ .panel .more:last-child")
	p.wantCount(".row.destroy", 20)
	p.want(".head:focus .address", "terraform_data.cache[10]")
	// The last of the deletes is not among the rows, and still in sight.
	p.wantWithin(".chip", "terraform_data.cache ×98", "terraform_data.database")
	p.click("#destroy-heading + .blocks .chip:nth-child(2)")
	p.want(current+" > .head .address", "terraform_data.database")
	p.press("je")
	p.want(focused, "terraform_data.image")
	small()

	p.press("e/host-9699.")
	p.want(rows, "terraform_data.node[9699]")
	p.press("\r" + kb.Escape + "k")
	p.want(focused, "terraform_data.node[9698]")
	small()

	p.press("g")
	p.wantCount(".node", 150)
	p.wantWithin("#caption", "of 204 blocks")
	p.want(".node:focus .count", "×9,700")
	small()
	p.press("/link199\r")
	p.want(chosen, "terraform_data.link199")
	p.press("r")
	p.want(chosen, "terraform_data.image")
	p.press(kb.Escape)
	p.wantCount(".node", 150)
	small()
}

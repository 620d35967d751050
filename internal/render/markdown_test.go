package render_test

import (
	"bytes"
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/plan"
	"plumb/internal/render"
)

// comment gives a plan's Markdown, and the HTML that a reader of GitHub's dialect makes of it.
func comment(t *testing.T, p plan.Plan) (source, page string) {
	t.Helper()
	var in, out bytes.Buffer
	p.Schemas = schemas
	if err := render.Markdown(&in, &p, render.Options{Color: true, ShowSensitive: true}); err != nil {
		t.Fatal(err)
	}
	if in.Len() > 64_000 || !utf8.Valid(in.Bytes()) {
		t.Errorf("the comment has %d bytes, or is not UTF-8", in.Len())
	}
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := parser.Convert(in.Bytes(), &out); err != nil {
		t.Fatal(err)
	}
	return in.String(), out.String()
}

var code = regexp.MustCompile(`(?s)(<code[^>]*>).*?</code>`)

// everywhere has a text in each place that a configuration or a provider can put one.
func everywhere(text string) plan.Plan {
	at, v := instance("x_thing.a"), cty.StringVal(text)
	at.Key = addr.StringKey(text)
	after := with(map[string]cty.Value{"note": v, "input": cty.ObjectVal(map[string]cty.Value{text: v}), "password": object(`password = secret`).GetAttr("password")})
	cause := plan.Cause{Kind: plan.CauseConfigured, Path: text, After: v, At: plan.Place{File: text, Line: 1}}
	c := &plan.Change{
		Addr: at.Current(), Previous: at, Provider: provider, Action: plan.DeleteThenCreate, Before: object(`id = "i"`), After: after,
		Root: &plan.Root{Addr: at, Cause: cause}, Import: &plan.Import{ID: text},
	}
	return plan.Plan{
		Changes:  []*plan.Change{c},
		Outputs:  []*plan.OutputChange{{Name: "o", Action: plan.Create, Before: cty.NullVal(cty.String), After: v}},
		Waiting:  []*plan.Waiting{{Addr: addr.Target(at), Cause: text}},
		Findings: []plan.Finding{{Rule: text, Addr: at, Severity: plan.Doubt, Summary: text, Detail: text + "."}},
	}
}

// Outside code, the page must be the same whatever the text is.
func TestMarkdownKeepsForeignTextInCode(t *testing.T) {
	pieces := []string{
		"`", "``", "```", "\n```\n", "\n~~~\n", strings.Repeat("`", 300), "\n", "\n\n", "\r", "\t", " ", "    ", "\\", "|", "\n|-|-|\n", "</code>", "</details>",
		"<!--", "<img src=x>", "@team", "#1", "**", "[a](https://example.com)", "www.example.com", "&amp;", "\n# ", "\n---\n", "\x1b[2J", "\u202e", "é",
	}
	_, harmless := comment(t, everywhere("harmless"))
	expect(t, harmless, "!hunter2", "!\x1b", "(sensitive value)", "<h4>Findings</h4>", "<h4>Waiting")
	want, random := code.ReplaceAllString(harmless, "$1"), rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var text string
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		source, page := comment(t, everywhere(text))
		if got := code.ReplaceAllString(page, "$1"); got != want {
			t.Fatalf("%q makes\n%s\nof\n%s\nwant\n%s", text, got, source, want)
		}
		if line := render.Clean(text); len(line) < 400 && !strings.Contains(html.UnescapeString(page), "<code>"+line+"</code>") {
			t.Fatalf("%q is not shown as it is:\n%s", text, page)
		}
	}
}

func TestMarkdownColoursOnlyTheLinesThatChange(t *testing.T) {
	source, _ := comment(t, plan.Plan{Changes: []*plan.Change{edit("x_thing.a", `note = "- kept\n- old\n"`, `note = "- kept\n- new\n"`)}})
	expect(t, source, "\n            - kept\n-           - old\n+           - new\n")
}

func TestMarkdownLeavesOutTheLeastImportantFirst(t *testing.T) {
	var p plan.Plan
	v := object(`note = "` + strings.Repeat("é", 100) + `"`)
	for i := range 2000 {
		p.Changes = append(p.Changes, change(fmt.Sprintf("x_thing.new[%d]", i), plan.Create, none, v))
	}
	p.Changes = append(p.Changes, change("x_thing.old", plan.Delete, object(`note = "`+strings.Repeat(`é\n`, 20_000)+`"`), none))
	p.Findings = []plan.Finding{{Rule: "r", Addr: instance("x_thing.old"), Severity: plan.Doubt, Summary: "Look here"}}
	source, page := comment(t, p)
	shown := strings.Count(source, "will be created")
	expect(t, page, "<h3>Plan: 2000 to add, 0 to change, 1 to destroy.</h3>", "<strong>destroy</strong> <code>x_thing.old</code>", "<code>Look here</code>",
		fmt.Sprintf("the end of 1 destructive diff and %d of 2000 other changes.", 2000-shown), " more bytes]\n</code></pre>\n</details>")
	if shown < 150 || !strings.HasSuffix(page, "</code></pre>\n</details>\n") {
		t.Errorf("%d creates are shown, and the page ends with %q", shown, page[len(page)-100:])
	}

	for i := range 3000 {
		address := fmt.Sprintf("x_thing.gone%d", i)
		p.Changes = append(p.Changes, change(address, plan.Delete, v, none))
		p.Findings = append(p.Findings, plan.Finding{Rule: "r", Addr: instance(address), Summary: "Minor"})
	}
	source, page = comment(t, p)
	expect(t, page, "Destructive changes: 3001 deletes", "Look here", "!will be created", "2000 of 2000 other changes",
		fmt.Sprintf("%d of 3001 destructive changes", 3001-strings.Count(source, "**destroy**")),
		fmt.Sprintf("%d of 3001 findings", 3001-strings.Count(source, "(check ")))
}

func TestMarkdownDoesNotPassOffAnIncompletePlan(t *testing.T) {
	for want, p := range map[string]plan.Plan{
		"### No changes.\n": {},
		"### Planning failed.\n\n> An error stopped plumb before the plan was complete, so it cannot be applied.\n": {Errored: true},
		"### No changes.\n\n> The plan covers only the objects that were selected.\n":                               {Targets: make([]addr.Target, 1)},
	} {
		if got, _ := comment(t, p); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

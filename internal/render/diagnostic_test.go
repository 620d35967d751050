package render_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/diag"
	"plumb/internal/mark"
	"plumb/internal/render"
	"plumb/internal/render/jsonview"
	"plumb/internal/syntax"
)

func parse(sources map[string]string) map[string]*hcl.File {
	files := map[string]*hcl.File{}
	for name, text := range sources {
		files[name], _ = syntax.ParseFile([]byte(text), name)
	}
	return files
}

// place is where a fragment first occurs in a file.
func place(name, text, fragment string) *hcl.Range {
	start := strings.Index(text, fragment)
	line := 1 + strings.Count(text[:start], "\n")
	return &hcl.Range{Filename: name, Start: hcl.Pos{Line: line, Byte: start}, End: hcl.Pos{Line: line, Byte: start + len(fragment)}}
}

// reported is the text form followed by the JSON form.
func reported(t *testing.T, diags hcl.Diagnostics, files map[string]*hcl.File) string {
	t.Helper()
	var out strings.Builder
	if err := render.Diagnostics(&out, diags, files, render.Options{}); err != nil {
		t.Fatal(err)
	}
	if err := jsonview.Validate(&out, diags, files); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestDiagnostic(t *testing.T) {
	const source = "resource \"x_thing\" \"a\" {\r\n  note = \"x\" # \x1b[2J\r\n}\r\n"
	diags := diag.About(instance("x_thing.a"), diag.Error(place("main.tf", source, `"x"`), "Bad note", "%s\n  indented\x1b", strings.Repeat("word ", 16)+"end"))
	expect(t, reported(t, diags, parse(map[string]string{"main.tf": source})), `
Error: Bad note

  with x_thing.a,
  on main.tf line 2, in resource "x_thing" "a":
   2:   note = "x" # \x1b[2J

word word word word word word word word word word word word word word word
word end
  indented\x1b
{`, `"valid": false`, `"address": "x_thing.a"`, `"highlight_start_offset": 9`, `"highlight_end_offset": 12`, "!\x1b")
	expect(t, reported(t, diags, nil), "  on main.tf line 2\n\n", "!note =")
}

func TestLongLinesAreClipped(t *testing.T) {
	source := "a = \"" + strings.Repeat("é", 1<<14) + "HERE" + strings.Repeat("é", 1<<14) + "\"\n"
	text := reported(t, diag.Error(place("main.tf", source, "HERE"), "Bad", ""), parse(map[string]string{"main.tf": source}))
	if expect(t, text, "éHEREé", `!\x`); len(text) > 10_000 {
		t.Errorf("the diagnostic has %d bytes", len(text))
	}
}

func TestValuesInDiagnostics(t *testing.T) {
	ctx := (&hcl.EvalContext{}).NewChild()
	ctx.Variables = map[string]cty.Value{"local": cty.ObjectVal(map[string]cty.Value{
		"name":   cty.StringVal("web"),
		"list":   cty.ListVal([]cty.Value{cty.True}),
		"secret": cty.StringVal("hunter2").Mark(mark.Sensitive),
		"lease":  cty.StringVal("hunter2").Mark(mark.Ephemeral),
		"keys":   cty.MapVal(map[string]cty.Value{"hunter2": cty.StringVal("hunter2")}).Mark(mark.Sensitive),
	})}
	for expression, want := range map[string]string{
		`local.name + 1`:                        `│ local.name is "web"`,
		`[local.list[3]] + 1`:                   "│ local.list is a list of bool with 1 element",
		`local.secret + 1`:                      "│ local.secret has a sensitive value",
		`local.lease + 1`:                       "│ local.lease has an ephemeral value",
		`[for k, data in local.keys: data + k]`: "│ data is a string",
	} {
		files := parse(map[string]string{"main.tf": "a = " + expression})
		_, diags := files["main.tf"].Body.(*hclsyntax.Body).Attributes["a"].Expr.Value(ctx)
		expect(t, reported(t, diags, files), want, "!hunter2")
	}
}

func TestSnippetsKeepSecrets(t *testing.T) {
	const declared = "variable \"secret\" {\n  sensitive = true\n}\nvariable \"open\" {}\n"
	for _, test := range []struct{ name, source, at, want string }{
		{"a.tf", "variable \"a\" {\n  default = \"hunter2\"\n  sensitive = true\n}\n", "default", ""},
		{"a.tf", "variable \"a\" {\n  default = {\n    b = \"hunter2\"\n  }\n  ephemeral = true\n}\n", "b =", ""},
		{"a.tf", "variable \"a\" {\n  default = \"hunter2\n  sensitive = true\n}\n", "hunter2", ""},
		{"a.tf", "variable \"a\" {\n  default = \"hunter2\"\n  sensitive = true\n  type = x\n}\n", "type", "4:   type = x"},
		{"a.tf", "variable \"a\" {\n  default = \"shown\"\n  sensitive = false\n}\n", "default", `default = "shown"`},
		{"a_override.tf", "variable \"secret\" { default = \"hunter2\" }\n", "variable", ""},
		{"a.tf.json", `{"variable": {"a": {"default": "hunter2", "sensitive": true}}}`, `{"variable"`, ""},
		{"a.tf.json", `{"variable": {"a": {"default": "hunter2" "sensitive": true}}}`, `"sensitive"`, ""},
		{"a.tfvars", "open = 1\nsecret = \"hunter2\"\n", "secret", ""},
		{"a.tfvars", "open = 1\nsecret = \"hunter2\"\n", "open", "1: open = 1"},
		{"a.tfvars", "secert = \"hunter2\"\n", "secert", ""},
		{"a.tfvars", "open = [1,\nsecret = \"hunter2\"\n", "secret", ""},
		{"a.tfvars.json", `{"open": 1, "secret": "hunter2"}`, `"open"`, ""},
	} {
		files := parse(map[string]string{"variables.tf": declared, test.name: test.source})
		expect(t, reported(t, diag.Error(place(test.name, test.source, test.at), "Bad", ""), files), "on "+test.name, test.want, "!hunter2")
	}
}

func TestSimilarWarningsAreFolded(t *testing.T) {
	warn := func(line int, detail string) *hcl.Diagnostic {
		return diag.Warning(&hcl.Range{Filename: "a.tf", Start: hcl.Pos{Line: line}}, "Old", "%s", detail)[0]
	}
	text := reported(t, hcl.Diagnostics{warn(1, "Use a."), warn(2, "Use a."), warn(1, "Use b."), warn(3, "Use c.")}, nil)
	expect(t, text, "Use a.\n\n(and 2 more similar warnings elsewhere)\n", "\nUse c.\n", `"warning_count": 4`, `"valid": true`)
}

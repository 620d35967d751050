package funcs

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/mark"
	"plumb/internal/testenv"
)

// templateTexts are both files, t/NAME.tpl, and strings, local.t.NAME.
var templateTexts = map[string]string{
	"empty":    "",
	"plain":    "no variables, café\r\n",
	"whole":    "${a}",
	"greeting": "Hello, ${a}!\n",
	"loop":     "%{ for k, v in a ~}\n${k}=${upper(v)}\n%{ endfor ~}\n",
	"branch":   "%{ if true }${a}%{ else }${b}%{ endif }",
	"json":     "${jsonencode({a = a})}\n",
	"escaped":  "$${a} %%{b} \\n",
	"marks":    "${issensitive(a)} ${sensitive(1)}",
	"asks":     "is ${issensitive(a)}",
	"impure":   "at ${timestamp()}",
	"provider": "${provider::terraform::encode_expr(a)} ${core::lower(\"A\")}",
	"broken":   "${a",
	"unknown":  "${nosuch(a)}",
}

var fixtures = map[string]string{
	"a.txt": "alpha\n", "empty.txt": "", "é 日本.txt": "e\u0301 日本\r\n", "bom.txt": "\ufeffbom", "binary.bin": "\xff\x00\xfe",
	"d/b.txt": "b", "d/c.md": "c", "d/.hidden": "h", "d/e/f.txt": "f", "d/e/g/h.md": "h", "d/[x].txt": "x", "d/!.txt": "!",
}

// A scope evaluates expressions in a directory of fixtures, which is also the home directory.
type scope struct {
	dir string
	ctx *hcl.EvalContext
}

// ephemeralText is the value of var.e.
const ephemeralText = "fleeting"

func newScope(t testing.TB, env Env) scope {
	t.Helper()
	files, texts := maps.Clone(fixtures), map[string]cty.Value{}
	for name, text := range templateTexts {
		files["t/"+name+".tpl"], texts[name] = text, cty.StringVal(text)
	}
	dir := testenv.Dir(t, files)
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	for link, target := range map[string]string{"d/link.txt": "../a.txt", "d/linked": "e", "t/dangling": "nowhere"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	env.Extra = map[string]function.Function{}
	for name, f := range BuiltinProvider() {
		env.Extra["provider::terraform::"+name] = f
	}
	return scope{dir, &hcl.EvalContext{
		Functions: Table(env),
		Variables: map[string]cty.Value{
			"var": cty.ObjectVal(map[string]cty.Value{"e": cty.StringVal(ephemeralText).Mark(mark.Ephemeral)}),
			"local": cty.ObjectVal(map[string]cty.Value{
				"t":       cty.ObjectVal(texts),
				"secret":  cty.StringVal("${a}!").Mark(mark.Sensitive),
				"unknown": cty.UnknownVal(cty.String),
				"dynamic": cty.DynamicVal,
			}),
		},
	}}
}

func (s scope) eval(t testing.TB, src string) (cty.Value, hcl.Diagnostics) {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(src), "test", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%.200s: %s", src, diags)
	}
	return expr.Value(s.ctx)
}

// fails is the outcome of an expression that has no value.
const fails = "fails"

// outcome is the description of an expression's value, or fails.
func (s scope) outcome(t *testing.T, src string) string {
	t.Helper()
	v, diags := s.eval(t, src)
	if diags.HasErrors() {
		return fails
	}
	return describe(v)
}

// describe writes out all that can be told of a value: its type, its marks, and what is known of it if it is unknown.
func describe(v cty.Value) string {
	if v.IsMarked() {
		bare, marks := v.Unmark()
		var names []string
		for m := range marks {
			names = append(names, fmt.Sprint(m))
		}
		slices.Sort(names)
		return fmt.Sprintf("%s(%s)", strings.Join(names, "+"), describe(bare))
	}
	ty := v.Type()
	switch {
	case !present(v):
		return strings.NewReplacer("cty.UnknownVal(cty.DynamicPseudoType)", "DynamicVal", "cty.", "").Replace(v.GoString())
	case ty == cty.String:
		return fmt.Sprintf("%q", v.AsString())
	case ty == cty.Bool:
		return fmt.Sprint(v.True())
	case ty == cty.Number:
		return v.AsBigFloat().Text('f', -1)
	}
	var parts []string
	for key, elem := range v.Elements() {
		if part := describe(elem); isMapping(ty) {
			parts = append(parts, key.AsString()+"="+part)
		} else {
			parts = append(parts, part)
		}
	}
	return fmt.Sprintf("%s[%s]", ty.FriendlyName(), strings.Join(parts, ", "))
}

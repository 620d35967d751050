package lang_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/addr"
	"plumb/internal/lang"
	"plumb/internal/lang/funcs"
	"plumb/internal/mark"
)

func locals() map[string]cty.Value {
	var list []cty.Value
	byKey := map[string]cty.Value{}
	for i := range 12 {
		list = append(list, cty.StringVal(fmt.Sprint("k", i)))
		byKey[fmt.Sprint("k", i)] = cty.NumberIntVal(int64(i))
	}
	return map[string]cty.Value{
		"list": cty.ListVal(list), "tuple": cty.TupleVal(list), "set": cty.SetVal(list),
		"map": cty.MapVal(byKey), "unknown_list": cty.ListVal(append(list, cty.UnknownVal(cty.String))),
		"secret_list": cty.ListVal(list).Mark(mark.Sensitive),
	}
}

// compiled prepares an expression as in a block with count.
func compiled(t *testing.T, expr hcl.Expression, base *hcl.EvalContext) (hcl.Expression, *hcl.EvalContext) {
	t.Helper()
	c := lang.Compiler{Scope: lang.Scope{Count: true}}
	e := c.Expr(expr)
	inputs, diags := c.Finish()
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	values := locals()
	return e, inputs.Context(base, func(i int) cty.Value { return values[inputs.Symbols[i].Label] })
}

func parse(t *testing.T, source string) hcl.Expression {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(source), "test.tf", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return expr
}

func TestCompilingKeepsTheMeaning(t *testing.T) {
	sources := []string{
		`[for k in local.list : "${k}-${length(local.set)}-${count.index}"]`,
		`{for k, v in local.map : k => [for k in local.list : "${k}${v}"][count.index % 12] if v > count.index}`,
		`[for local in [count.index] : local + 1]`,
		`[for count in local.list : upper(count)][count.index % 12]`,
		`[{a = [1, 2]}, {a = [3, 4]}][*].a[count.index % 2]`,
		`{a = 1, (local.list[count.index % 12]) = 2, "x${count.index}" = -count.index, null = true}`,
		`try(local.map.missing, local.list[count.index], "none")`,
		`count.index > 3 ? local.map.missing : "%{for k in local.list}${k},%{endfor}"`,
		`"${count.index} ${-count.index} ${count.index / 4} ${count.index * 1e18} ${pow(10, count.index + 9)} ${sensitive(count.index)}"`,
		`[contains([1, "2", 3, 1], count.index), index([3, 2, 1, 1, -0], count.index), contains([1, 2], count.index / 2)]`,
		`count.index > 3 ? local.map.missing : local.map.k1`,
		`convert([count.index], list(string))`,
		`max([count.index, length(local.list)]...)`,
	}
	for _, name := range []string{"list", "tuple", "set", "secret_list", "unknown_list", "map"} {
		sources = append(sources,
			fmt.Sprintf(`element(local.%s, count.index - 1)`, name),
			fmt.Sprintf(`contains(local.%s, sensitive("k${count.index}"))`, name),
			fmt.Sprintf(`contains(local.%s, "k${count.index}")`, name),
			fmt.Sprintf(`contains(local.%s, count.index)`, name),
			fmt.Sprintf(`index(local.%s, "k${count.index}")`, name),
			fmt.Sprintf(`index(local.%s, sensitive("k${count.index}"))`, name),
			fmt.Sprintf(`sensitive(count.index > 3) ? local.%s : local.tuple`, name))
	}
	var exprs []hcl.Expression
	for _, source := range sources {
		exprs = append(exprs, parse(t, source))
	}
	const document = `{"a": ["${count.index}", 1.5, null, true], "${local.list[0]}": {"b": "x${local.map.k2}"}}`
	fromJSON, _ := json.ParseExpression([]byte(document), "test.tf.json")
	exprs, sources = append(exprs, fromJSON), append(sources, document)

	base := &hcl.EvalContext{Functions: funcs.Table(funcs.Env{})}
	plain := lang.With(base, "local", cty.ObjectVal(locals()))
	for i, expr := range exprs {
		e, ctx := compiled(t, expr, base)
		for index := range 15 {
			want, wantDiags := expr.Value(lang.BindKey(plain, addr.IntKey(index)))
			got, diags := e.Value(lang.BindKey(ctx, addr.IntKey(index)))
			if len(diags) != len(wantDiags) || !got.RawEquals(want) {
				t.Errorf("%s at %d: got %#v %v, want %#v %v", sources[i], index, got, diags, want, wantDiags)
			}
		}
	}
}

func TestWhatDoesNotVaryIsEvaluatedOnce(t *testing.T) {
	const instances = 20
	for source, want := range map[string]int{
		`probe(local.list)`:                                    1,
		`element(probe(local.list)[*], count.index)`:           1,
		`[for k in local.list : [k, probe(1), count.index]]`:   1,
		`[for k in local.list : probe(k)][count.index % 12]`:   12,
		`probe(count.index)`:                                   instances,
		`[for k in [1, 2] : probe(k + count.index)]`:           2 * instances,
		`probe(uuid())`:                                        instances,
		`[for i in [count.index] : [for j in [1] : probe(i)]]`: instances,
	} {
		calls := 0
		table := funcs.Table(funcs.Env{Applying: true})
		table["probe"] = function.New(&function.Spec{
			Params: []function.Parameter{{Type: cty.DynamicPseudoType}},
			Type:   func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
			Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { calls++; return args[0], nil },
		})
		e, ctx := compiled(t, parse(t, source), &hcl.EvalContext{Functions: table})
		for i := range instances {
			if _, diags := e.Value(lang.BindKey(ctx, addr.IntKey(i))); diags.HasErrors() {
				t.Fatal(diags)
			}
		}
		if calls != want {
			t.Errorf("%s: %d calls, want %d", source, calls, want)
		}
	}
}

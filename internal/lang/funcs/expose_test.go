package funcs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
)

func (s scope) failure(t *testing.T, src string) string {
	t.Helper()
	_, diags := s.eval(t, src)
	if !diags.HasErrors() {
		t.Errorf("%.200s does not fail", src)
		return ""
	}
	return diags[0].Detail
}

// Each call quotes x in its error unless x is secret, which shows that the test can fail.
func TestErrorsQuoteOnlyWhatIsNotSecret(t *testing.T) {
	s := newScope(t, Env{})
	s.ctx.Functions["panics"] = expose(raw(func(args []cty.Value) (cty.Value, error) { panic(args[0].GoString()) }, anyValue))
	for _, src := range []string{
		`parseint(x, 10)`, `regex("(${x}", "")`, `lookup({}, x)`, `cidrhost(x, 1)`, `cidrsubnets(x)`, `file(x)`, `filemd5(x)`,
		`formatdate("YYYY", x)`, `timeadd("2030-01-01T00:00:00Z", x)`, `yamldecode("*${x}")`, `textencodebase64("", x)`,
		`csvdecode("${x},${x}")`, `transpose({(x) = 1})`, `templatestring("$${${x}}", {})`, `try(parseint(x, 10))`,
		`templatestring("$${file(a[0])}", {a = [x]})`, `provider::terraform::encode_tfvars({"${x} " = 1})`, `panics([[x]])`,
	} {
		x := cty.StringVal("hunter2")
		for _, v := range []cty.Value{x, x.Mark(mark.Sensitive), x.Mark(mark.Ephemeral)} {
			s.ctx.Variables["x"] = v
			if text := s.failure(t, src); strings.Contains(text, "hunter2") == v.IsMarked() || strings.Contains(text, "goroutine") {
				t.Errorf("%s with x = %s: %s", src, describe(v), text)
			}
		}
	}
}

func TestNoFunctionRevealsASecret(t *testing.T) {
	s := newScope(t, Env{Applying: true})
	secrets := exprs(`sensitive("hunter2") | sensitive(987654.5) | [sensitive("hunter2"), {}] | sensitive({hunter2 = {}, b = 1})`)
	others := exprs(`"10.0.0.0/8" | 1 | {}`)
	for name, f := range s.ctx.Functions {
		if strings.HasPrefix(name, namespace) {
			continue
		}
		count := len(f.Params())
		if f.VarParam() != nil {
			count++
		}
		for i := range count {
			for _, secret := range secrets {
				for _, other := range others {
					args := slices.Repeat([]string{other}, count)
					args[i] = secret
					src := fmt.Sprintf("%s(%s)", name, strings.Join(args, ", "))
					_, diags := s.eval(t, src)
					for _, d := range diags {
						if strings.Contains(d.Detail, "hunter2") || strings.Contains(d.Detail, "987654") {
							t.Errorf("%s: %s", src, d.Detail)
						}
					}
				}
			}
		}
	}
}

func TestErrorsStayUsefulBesideSecrets(t *testing.T) {
	s := newScope(t, Env{})
	for src, want := range map[string]string{
		`base64decode(sensitive("?"))`:                     `"str" parameter: it is not valid Base64`,
		`cidrhost("10.0.0.0/8", sensitive("x"))`:           `"hostnum" parameter: the reason is withheld`,
		`templatefile("t/branch.tpl", {a = sensitive(1)})`: `t/branch.tpl:1,28-29: Template variable not given`,
	} {
		if got := s.failure(t, src); !strings.Contains(got, want) {
			t.Errorf("%s: %s", src, got)
		}
	}
}

func TestNestedTryEvaluatesOnce(t *testing.T) {
	s, calls := newScope(t, Env{}), 0
	s.ctx.Functions["counted"] = expose(raw(func([]cty.Value) (cty.Value, error) { calls++; return cty.True, nil }))
	if got := s.outcome(t, `try({}.a, try(try(counted(), 1), 2))`); got != "true" || calls != 1 {
		t.Errorf("got %s after %d calls", got, calls)
	}
}

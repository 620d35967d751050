package config_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
)

func TestConvert(t *testing.T) {
	one, null := cty.NumberIntVal(1), cty.NullVal(cty.DynamicPseudoType)
	object := func(name string, v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{name: v}) }
	tests := []struct {
		name, arguments string
		given, want     cty.Value
		fault           string
	}{
		{"default", `type = string ; default = 1`, cty.NilVal, cty.StringVal("1"), ""},
		{"required", `type = string`, cty.NilVal, cty.NilVal, "a value is required"},
		{"null stays", `type = string ; default = 1`, null, cty.NullVal(cty.String), ""},
		{"null takes the default", `nullable = false ; default = 1`, null.Mark(mark.Sensitive), one.Mark(mark.Sensitive), ""},
		{"null refused", `nullable = false`, null, cty.NilVal, "may not be null"},
		{"unknown", `type = string ; nullable = false`, cty.DynamicVal, cty.UnknownVal(cty.String), ""},
		{"optional", `type = object({ a = optional(number, 1) })`, cty.EmptyObjectVal.Mark(mark.Ephemeral), object("a", one).Mark(mark.Ephemeral), ""},
		{"inner mark", `type = object({ a = string })`, object("a", one.Mark(mark.Sensitive)), object("a", cty.StringVal("1").Mark(mark.Sensitive)), ""},
		{"place of the fault", `type = object({ a = number })`, object("a", cty.StringVal("hunter2")), cty.NilVal, "at a: a number is required"},
		{"key of a sensitive variable", `type = map(list(string)) ; sensitive = true`, object("hunter2", one), cty.NilVal, "map(list(string)) is required"},
		{"key of a marked value", `type = map(list(string))`, object("hunter2", one).Mark(mark.Sensitive), cty.NilVal, "map(list(string)) is required"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			arguments := strings.ReplaceAll(tt.arguments, " })", "})")
			got, err := mustLoad(t, `variable "v" { `+arguments+` }`).Module.Variables["v"].Convert(tt.given)
			switch {
			case err == nil && (tt.fault != "" || !got.RawEquals(tt.want)):
				t.Errorf("got %#v, want %#v %s", got, tt.want, tt.fault)
			case err != nil && (tt.fault == "" || !strings.Contains(err.Error(), tt.fault) || strings.Contains(err.Error(), "hunter2")):
				t.Errorf("got error %q, want %q", err, tt.fault)
			}
		})
	}
}

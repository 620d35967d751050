package value

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

// A dynamic value brings its own type, so this reaches the reader of types too.
func FuzzFromJSON(f *testing.F) {
	f.Add([]byte(`{"type":["object",{"a":["set","number"],"b":"dynamic"}],"value":{"a":[1,"2e3"],"b":null}}`))
	f.Add([]byte(`{"value":[{"é":true},["x"]],"type":["tuple",[["map","bool"],["list","string"]]]}`))
	f.Add([]byte(`{"type":["list","dynamic"],"value":[{"type":"bool","value":true},null]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := FromJSON(data, cty.DynamicPseudoType)
		if err != nil {
			return
		}
		text, err := AppendJSON(nil, v, cty.DynamicPseudoType)
		if err != nil {
			t.Fatalf("what was read cannot be written: %s", err)
		}
		if back, err := FromJSON(text, cty.DynamicPseudoType); err != nil || !Equal(v, back) {
			t.Fatalf("changed by writing (%v): %s", err, text)
		}
	})
}

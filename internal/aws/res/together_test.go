package res

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestExactlyOne(t *testing.T) {
	fields := Fields{"name": String(), "query": BlockList(Fields{"id": String()})}
	null, unknown, text := cty.NullVal(cty.String), cty.UnknownVal(cty.String), cty.StringVal("a")
	none := fields["query"].unwritten()
	block := func(id cty.Value) cty.Value {
		return cty.ListVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"id": id})})
	}
	for title, c := range map[string]struct {
		name, query cty.Value
		refused     bool
	}{
		"neither":                            {null, none, true},
		"one":                                {text, none, false},
		"both":                               {text, block(text), true},
		"one that is unknown":                {unknown, none, false},
		"one, and one that may be null":      {unknown, block(text), false},
		"one, and blocks that may be none":   {text, cty.UnknownVal(none.Type()), false},
		"both, with an unknown in the block": {text, block(unknown), true},
	} {
		config := valuesOf(fields, cty.ObjectVal(map[string]cty.Value{"name": c.name, "query": c.query}))
		if err := config.ExactlyOne("name", "query"); (err != nil) != c.refused {
			t.Errorf("%s: got %v", title, err)
		}
	}
}

package plan

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/schema"
	"plumb/internal/state"
)

func TestObjectThatDoesNotFitKeepsItsSecrets(t *testing.T) {
	at := addr.Instance{Resource: addr.Resource{Type: "x_thing", Name: "a"}}.Current()
	provider := addr.ProviderConfig{Provider: addr.ImpliedProvider("x")}
	schemas := Schemas{{provider.Provider, addr.Managed, "x_thing"}: {Block: &schema.Block{}}}
	for name, test := range map[string]struct {
		path      cty.Path
		pin, note bool
	}{
		"an attribute":     {cty.GetAttrPath("pin"), true, false},
		"a part of one":    {cty.GetAttrPath("pin").IndexInt(3), true, false},
		"the whole object": {cty.Path{}, true, true},
	} {
		for _, o := range []*state.Object{{Attributes: []byte(`{"note":"n","pin":"1234"}`)}, {Flat: map[string]string{"note": "n", "pin": "1234"}}} {
			o.Provider, o.Sensitive = provider, []cty.Path{test.path}
			v, _, err := schemas.Decode(at, o)
			if err != nil || v.GetAttr("pin").IsMarked() != test.pin || v.GetAttr("note").IsMarked() != test.note {
				t.Errorf("%s: got %#v, %v", name, v, err)
			}
		}
	}
}

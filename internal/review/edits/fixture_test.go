package edits_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/aws/habits"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/review/edits"
	"plumb/internal/schema"
	"plumb/internal/value"
)

type attributes = map[string]*schema.Attribute

func optional(ty cty.Type) *schema.Attribute { return &schema.Attribute{Type: ty, Optional: true} }

func computed(ty cty.Type) *schema.Attribute {
	return &schema.Attribute{Type: ty, Optional: true, Computed: true}
}

func nested(nesting schema.Nesting, b *schema.Block) *schema.Nested {
	return &schema.Nested{Nesting: nesting, Block: b}
}

var options = &schema.Block{Attributes: attributes{
	"text": optional(cty.String), "size": optional(cty.Number), "on": optional(cty.Bool),
	"labels": optional(cty.Map(cty.String)), "zone": computed(cty.String),
}}

var thing = &schema.Block{
	Attributes: attributes{
		"id": computed(cty.String), "text": optional(cty.String), "size": optional(cty.Number), "on": optional(cty.Bool),
		"tags": optional(cty.Map(cty.String)), "items": optional(cty.List(cty.String)), "members": optional(cty.Set(cty.String)),
		"zone": computed(cty.String), "spare": computed(cty.Number), "groups": computed(cty.Set(cty.String)),
		"labels": computed(cty.Map(cty.String)), "anything": optional(cty.DynamicPseudoType),
		"password": {Type: cty.String, Optional: true, Sensitive: true},
		"once":     {Type: cty.String, Optional: true, WriteOnly: true},
	},
	Blocks: map[string]*schema.Nested{
		"options":  nested(schema.List, options),
		"timeouts": nested(schema.Single, &schema.Block{Attributes: attributes{"create": optional(cty.String)}}),
		"volume": nested(schema.Set, &schema.Block{
			Attributes: attributes{"name": optional(cty.String)},
			Blocks:     map[string]*schema.Nested{"options": nested(schema.List, options)},
		}),
		"login": nested(schema.Set, &schema.Block{Attributes: attributes{
			"name": optional(cty.String), "pin": {Type: cty.String, Optional: true, Sensitive: true},
		}}),
	},
}

type source struct {
	review.Source
	config  cty.Value
	ignored []cty.Path
}

func (s *source) Config() cty.Value          { return s.config }
func (s *source) Locate(cty.Path) *hcl.Range { return nil }
func (s *source) Ignores(path cty.Path) bool { return slices.ContainsFunc(s.ignored, path.HasPrefix) }

// values reads the members of a JSON object as a thing.
func values(t testing.TB, members string) cty.Value {
	t.Helper()
	v, err := value.FromJSON([]byte("{"+members+"}"), thing.Type())
	if err != nil {
		t.Fatalf("%s: %s", members, err)
	}
	return thing.Normalize(v)
}

// unchanged is an object for which its provider plans nothing.
func unchanged(config, actual cty.Value, ignored ...cty.Path) *review.Object {
	at := addr.Instance{Resource: addr.Resource{Type: "any_thing", Name: "a"}}
	change := &plan.Change{Addr: at.Current(), Before: actual, After: actual}
	change.Provider.Provider = addr.ImpliedProvider("any")
	return &review.Object{Change: change, Schema: thing, Source: &source{config: config, ignored: ignored}}
}

var session = review.Reviewer{Rules: edits.Rules(habits.AWS{})}.Begin(nil)

// verdict is the severity of the one finding, if there is one, and its text.
func verdict(t testing.TB, o *review.Object) (severity, detail string) {
	t.Helper()
	switch findings := session.General(o); len(findings) {
	case 0:
		return silent, ""
	case 1:
		return findings[0].Severity.String(), findings[0].Detail
	default:
		t.Fatalf("several findings: %+v", findings)
		return "", ""
	}
}

const (
	silent    = "silent"
	note      = "note"
	doubt     = "doubt"
	unapplied = "unapplied"
)

package jsonview

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/schema"
)

type providerSchema struct {
	Provider   typeSchema                   `json:"provider"`
	Resources  map[string]typeSchema        `json:"resource_schemas,omitempty"`
	Data       map[string]typeSchema        `json:"data_source_schemas,omitempty"`
	Lists      map[string]typeSchema        `json:"list_resource_schemas,omitempty"`
	Ephemerals map[string]typeSchema        `json:"ephemeral_resource_schemas,omitempty"`
	Functions  map[string]functionSignature `json:"functions,omitempty"`
	Identities map[string]identitySchema    `json:"resource_identity_schemas,omitempty"`
	Actions    map[string]typeSchema        `json:"action_schemas,omitempty"`
}

type typeSchema struct {
	Version *int64      `json:"version,omitempty"` // actions have none
	Block   blockSchema `json:"block"`
}

type description struct {
	Text               string `json:"description,omitempty"`
	Kind               string `json:"description_kind"`
	Deprecated         bool   `json:"deprecated,omitempty"`
	DeprecationMessage string `json:"deprecation_message,omitempty"`
}

type blockSchema struct {
	Attributes map[string]attributeSchema `json:"attributes,omitempty"`
	Blocks     map[string]nestedSchema    `json:"block_types,omitempty"`
	description
}

type attributeSchema struct {
	Type   *cty.Type     `json:"type,omitempty"`
	Nested *nestedSchema `json:"nested_type,omitempty"`
	description
	Required  bool `json:"required,omitempty"`
	Optional  bool `json:"optional,omitempty"`
	Computed  bool `json:"computed,omitempty"`
	Sensitive bool `json:"sensitive,omitempty"`
	WriteOnly bool `json:"write_only,omitempty"`
}

// nestedSchema has attributes or a block.
type nestedSchema struct {
	Attributes map[string]attributeSchema `json:"attributes,omitempty"`
	Nesting    string                     `json:"nesting_mode"`
	Block      *blockSchema               `json:"block,omitempty"`
	MinItems   int                        `json:"min_items,omitempty"`
	MaxItems   int                        `json:"max_items,omitempty"`
}

type identitySchema struct {
	Version    int64                        `json:"version"`
	Attributes map[string]identityAttribute `json:"attributes,omitempty"`
}

type identityAttribute struct {
	Type        cty.Type `json:"type"`
	Description string   `json:"description,omitempty"`
	Required    bool     `json:"required_for_import,omitempty"`
	Optional    bool     `json:"optional_for_import,omitempty"`
}

type functionSignature struct {
	Description        string      `json:"description,omitempty"`
	Summary            string      `json:"summary,omitempty"`
	DeprecationMessage string      `json:"deprecation_message,omitempty"`
	Return             cty.Type    `json:"return_type"`
	Parameters         []parameter `json:"parameters,omitempty"`
	Variadic           *parameter  `json:"variadic_parameter,omitempty"`
}

type parameter struct {
	Name        string   `json:"name,omitempty"`
	Description string   `json:"description,omitempty"`
	Nullable    bool     `json:"is_nullable,omitempty"`
	Type        cty.Type `json:"type"`
}

// Schemas writes what "providers schema -json" does, given providers by address.
func Schemas(w io.Writer, all map[string]provider.Schemas) error {
	document := struct {
		Format    string                    `json:"format_version"`
		Providers map[string]providerSchema `json:"provider_schemas,omitempty"`
	}{"1.0", map[string]providerSchema{}}
	for name, s := range all {
		described, err := describeProvider(s)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		document.Providers[name] = described
	}
	return json.NewEncoder(w).Encode(document)
}

func describeProvider(s provider.Schemas) (providerSchema, error) {
	p := providerSchema{
		Provider:  typeSchema{new(int64), describeBlock(s.Config())},
		Functions: mapValues(s.Functions(), describeFunction), Identities: map[string]identitySchema{},
	}
	for mode, types := range map[addr.Mode]*map[string]typeSchema{
		addr.Managed: &p.Resources, addr.Data: &p.Data, addr.Ephemeral: &p.Ephemerals, addr.Action: &p.Actions, addr.List: &p.Lists,
	} {
		*types = map[string]typeSchema{}
		for _, name := range s.Types(mode) {
			r := s.Resource(mode, name)
			if r == nil {
				return p, fmt.Errorf("the schema of %s is invalid", name)
			}
			described := typeSchema{Block: describeBlock(r.Block)}
			if mode != addr.Action {
				described.Version = &r.Version
			}
			if (*types)[name] = described; r.Identity != nil && mode == addr.Managed {
				p.Identities[name] = identitySchema{r.IdentityVersion, mapValues(r.Identity.Attributes, func(a *schema.Attribute) identityAttribute {
					return identityAttribute{a.Type, a.Description, a.Required, a.Optional}
				})}
			}
		}
	}
	return p, nil
}

func mapValues[From, To any](m map[string]From, convert func(From) To) map[string]To {
	converted := make(map[string]To, len(m))
	for name, v := range m {
		converted[name] = convert(v)
	}
	return converted
}

func descriptionKind(markdown bool) string {
	if markdown {
		return "markdown"
	}
	return "plain"
}

func nestingMode(n schema.Nesting) string {
	return [...]string{schema.Single: "single", schema.List: "list", schema.Set: "set", schema.Map: "map", schema.Group: "group"}[n]
}

func describeBlock(b *schema.Block) blockSchema {
	return blockSchema{
		Attributes: mapValues(b.Attributes, describeAttribute),
		Blocks: mapValues(b.Blocks, func(n *schema.Nested) nestedSchema {
			return nestedSchema{Nesting: nestingMode(n.Nesting), Block: new(describeBlock(n.Block)), MinItems: n.MinItems, MaxItems: n.MaxItems}
		}),
		description: description{b.Description, descriptionKind(b.Markdown), b.Deprecated, b.DeprecationMessage},
	}
}

func describeAttribute(a *schema.Attribute) attributeSchema {
	described := attributeSchema{
		Type:        &a.Type,
		description: description{a.Description, descriptionKind(a.Markdown), a.Deprecated, a.DeprecationMessage},
		Required:    a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
	}
	if n := a.Nested; n != nil {
		described.Type, described.Nested = nil, &nestedSchema{Attributes: mapValues(n.Block.Attributes, describeAttribute), Nesting: nestingMode(n.Nesting)}
	}
	return described
}

func describeFunction(f *provider.Function) functionSignature {
	describe := func(p provider.Param) parameter { return parameter{p.Name, p.Description, p.AllowNull, p.Type} }
	signature := functionSignature{Description: f.Description, Summary: f.Summary, DeprecationMessage: f.DeprecationMessage, Return: f.Return}
	for _, p := range f.Params {
		signature.Parameters = append(signature.Parameters, describe(p))
	}
	if f.Variadic != nil {
		signature.Variadic = new(describe(*f.Variadic))
	}
	return signature
}

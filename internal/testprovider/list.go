package testprovider

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

// identified has the types that have an identity, and can be listed.
var identified = []string{diskType, keyType}

var listBlock = named(nil, nil)

func (s *server) ValidateListResourceConfig(_ context.Context, req *tfprotov6.ValidateListResourceConfigRequest) (*tfprotov6.ValidateListResourceConfigResponse, error) {
	var c codec
	config := c.decode(req.Config, listBlock.Type())
	c.decode(req.IncludeResourceObject, cty.Bool)
	c.decode(req.Limit, cty.Number)
	diags := failure(c.err)
	if strings.Contains(text(config, "name"), " ") {
		diags = append(diags, &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: "no name has a space: " + text(config, "name")})
	}
	return &tfprotov6.ValidateListResourceConfigResponse{Diagnostics: diags}, nil
}

// ListResource leaves the limit to its caller, as many real providers do.
func (s *server) ListResource(ctx context.Context, req *tfprotov6.ListResourceRequest) (*tfprotov6.ListResourceServerStream, error) {
	r, config := known("list", req.TypeName, listBlock, req.Config)
	b := r.resource(req.TypeName)
	var results []tfprotov6.ListResourceResult
	diags := s.run(ctx, r, func() {
		ids, err := s.cloud.IDs()
		r.check(err)
		for _, id := range ids {
			data, err := os.ReadFile(s.cloud.ObjectFile(id))
			r.check(err)
			object := with(r.fromJSON(data, b, nil), "id", cty.StringVal(id))
			if !matches(object, config, "name") || !matches(object, config, "value") {
				continue
			}
			found := tfprotov6.ListResourceResult{DisplayName: strings.TrimSpace(text(object, "name") + " " + text(object, "value")), Identity: r.identity(req.TypeName, object)}
			if req.IncludeResource {
				found.Resource = r.encode(object, b.Type())
			}
			results = append(results, found)
		}
	})
	if diags != nil {
		results = append(results, tfprotov6.ListResourceResult{Diagnostics: diags})
	}
	return &tfprotov6.ListResourceServerStream{Results: slices.Values(results)}, nil
}

func matches(object, config cty.Value, name string) bool {
	return get(config, name).IsNull() || text(config, name) == text(object, name)
}

// Package template stands in for the abandoned hashicorp/template 2.2.0: it has
// template_file, as resource and data source, with that plugin's state.
package template

import (
	"context"
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/schema"
)

const fileType = "template_file"

// Source returns the provider.
func Source() provider.Source {
	return &templates{file: &schema.Resource{Block: &schema.Block{Attributes: map[string]*schema.Attribute{
		"filename": {Type: cty.String, Optional: true},
		"id":       {Type: cty.String, Optional: true, Computed: true},
		"rendered": {Type: cty.String, Computed: true, Description: "The result."},
		"template": {Type: cty.String, Optional: true, Description: "The text of the template."},
		"vars":     {Type: cty.Map(cty.String), Optional: true, Description: "The template's variables."},
	}}}}
}

// templates keeps nothing between calls, so it is its own source.
type templates struct {
	provider.Unsupported
	provider.NoSettings
	file *schema.Resource
}

func (t *templates) Schemas(context.Context) (provider.Schemas, error) {
	return provider.OneType{Name: fileType, Modes: []addr.Mode{addr.Managed, addr.Data}, Schema: t.file}, nil
}

func (t *templates) Start(context.Context) (provider.Provider, error) { return t, nil }

func (*templates) Validate(_ context.Context, mode addr.Mode, _ string, config cty.Value) (diags provider.Diagnostics) {
	if mode == addr.Managed {
		diags = append(diags, provider.Diagnostic{Warning: true, Summary: "Deprecated resource type",
			Detail: "template_file has no object to manage. Use the templatefile function, or a data block."})
	}
	if !config.GetAttr("filename").IsNull() {
		diags = append(diags, provider.ErrorAt("filename", "Argument no longer exists", "Write template = file(PATH) in place of filename = PATH."))
	}
	return append(diags, provider.ReadOnly(config, "rendered")...)
}

func (t *templates) Upgrade(_ context.Context, stored provider.Stored) (provider.Object, provider.Diagnostics) {
	if stored.JSON == nil && stored.Version == 0 {
		return provider.Object{Value: t.fromFlat(stored.Flat)}, nil
	}
	v, diags := stored.Decode(t.file.Block.Type())
	return provider.Object{Value: v, Private: stored.Private}, diags
}

// fromFlat reads an object from before Terraform 0.12, when this resource was in wide use.
func (t *templates) fromFlat(flat map[string]string) cty.Value {
	attributes, vars := t.file.Block.Empty().AsValueMap(), map[string]cty.Value{}
	for key, text := range flat {
		if name, isVar := strings.CutPrefix(key, "vars."); isVar && name != "%" && name != "#" {
			vars[name] = cty.StringVal(text)
		} else if key == "id" || key == "rendered" || key == "template" {
			attributes[key] = cty.StringVal(text)
		}
	}
	if len(vars) > 0 {
		attributes["vars"] = cty.MapVal(vars)
	}
	return cty.ObjectVal(attributes)
}

// Read renders again, as the plugin does: a template may call file().
func (*templates) Read(_ context.Context, req provider.ReadRequest) (provider.Object, provider.Diagnostics) {
	v, diags := rendered(req.Prior.Value)
	return provider.Object{Value: v, Private: req.Prior.Private}, diags
}

func (*templates) ReadData(_ context.Context, _ string, config, _ cty.Value) (cty.Value, provider.Diagnostics) {
	return rendered(with(config, map[string]cty.Value{"template": text(config), "vars": vars(config)}))
}

func (*templates) Plan(_ context.Context, req provider.PlanRequest) (provider.PlanResponse, provider.Diagnostics) {
	// Like the plugin, this stores no empty text and no null variable, whatever is configured.
	reply := provider.PlanResponse{Planned: provider.Object{Value: req.Proposed}, Legacy: true}
	if req.Proposed.IsNull() {
		return reply, nil
	}
	if prior := req.Prior.Value; !prior.IsNull() {
		if !text(prior).RawEquals(text(req.Config)) {
			reply.RequiresReplace = append(reply.RequiresReplace, cty.GetAttrPath("template"))
		}
		if !vars(prior).RawEquals(vars(req.Config)) {
			reply.RequiresReplace = append(reply.RequiresReplace, cty.GetAttrPath("vars"))
		}
		if reply.RequiresReplace == nil {
			reply.Planned = req.Prior
			return reply, nil
		}
	}
	planned := map[string]cty.Value{"id": cty.UnknownVal(cty.String), "rendered": cty.UnknownVal(cty.String), "template": text(req.Config)}
	if given := vars(req.Config); !given.IsNull() {
		planned["vars"] = given
	}
	reply.Planned.Value = with(req.Config, planned)
	return reply, nil
}

func (*templates) Apply(_ context.Context, req provider.ApplyRequest) (provider.ApplyResponse, provider.Diagnostics) {
	if req.Planned.Value.IsNull() {
		return provider.ApplyResponse{New: req.Planned}, nil
	}
	v, diags := rendered(req.Planned.Value)
	return provider.ApplyResponse{New: provider.Object{Value: v}, Legacy: true}, diags
}

// text is an object's template, null if that is empty.
func text(object cty.Value) cty.Value {
	if v := object.GetAttr("template"); !v.RawEquals(cty.StringVal("")) {
		return v
	}
	return cty.NullVal(cty.String)
}

// vars is an object's variables without those that are null; null if none is left.
func vars(object cty.Value) cty.Value {
	v := object.GetAttr("vars")
	if v.IsNull() || !v.IsKnown() {
		return v
	}
	given := v.AsValueMap()
	if maps.DeleteFunc(given, func(_ string, v cty.Value) bool { return v.IsNull() }); len(given) == 0 {
		return cty.NullVal(v.Type())
	}
	return cty.MapVal(given)
}

func with(object cty.Value, changes map[string]cty.Value) cty.Value {
	attributes := object.AsValueMap()
	maps.Copy(attributes, changes)
	return cty.ObjectVal(attributes)
}

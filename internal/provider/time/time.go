// Package time stands in for hashicorp/time 0.14: it has time_sleep, with that plugin's state.
package time

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/schema"
)

const (
	sleepType           = "time_sleep"
	onCreate, onDestroy = "create_duration", "destroy_duration"
)

// Source returns the provider. With instant it never sleeps, which suits a cloud where nothing takes time to settle.
func Source(instant bool) provider.Source {
	return &source{instant, provider.OneType{Name: sleepType, Modes: []addr.Mode{addr.Managed}, Schema: &schema.Resource{
		Block: &schema.Block{Attributes: map[string]*schema.Attribute{
			onCreate:   {Type: cty.String, Optional: true, Description: "How long its create takes."},
			onDestroy:  {Type: cty.String, Optional: true, Description: "How long its destroy takes."},
			"id":       {Type: cty.String, Computed: true, Description: "When it was made."},
			"triggers": {Type: cty.Map(cty.String), Optional: true, Description: "A change of these replaces it."},
		}},
	}}}
}

type source struct {
	instant bool
	schemas provider.OneType
}

func (s *source) Schemas(context.Context) (provider.Schemas, error) { return s.schemas, nil }
func (*source) Close()                                              {}

func (s *source) Start(context.Context) (provider.Provider, error) {
	stopped := make(chan struct{})
	return &sleeper{instant: s.instant, block: s.schemas.Schema.Block, stopped: stopped, stop: sync.OnceFunc(func() { close(stopped) })}, nil
}

type sleeper struct {
	provider.Unsupported
	provider.NoSettings
	instant bool
	block   *schema.Block
	stopped <-chan struct{}
	stop    func()
}

func (s *sleeper) Stop(context.Context) error {
	s.stop()
	return nil
}

// The plugin takes one number and one unit, and so not all that time.ParseDuration does.
var durationPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+(\.\d+)?(ms|s|m|h)$`) })

func duration(object cty.Value, name string) (time.Duration, provider.Diagnostics) {
	v := object.GetAttr(name)
	if v.IsNull() || !v.IsKnown() {
		return 0, nil
	}
	d, err := time.ParseDuration(v.AsString())
	if err != nil || !durationPattern().MatchString(v.AsString()) {
		return 0, provider.Diagnostics{provider.ErrorAt(name, "Invalid duration",
			name+` must be one number and one of the units ms, s, m and h, such as "30s" or "1.5h".`)}
	}
	return d, nil
}

func (*sleeper) Validate(_ context.Context, _ addr.Mode, _ string, config cty.Value) provider.Diagnostics {
	return validate(config)
}

func validate(config cty.Value) provider.Diagnostics {
	if config.GetAttr(onCreate).IsNull() && config.GetAttr(onDestroy).IsNull() {
		return provider.Errorf("Missing duration", "Give %s, %s or both.", onCreate, onDestroy)
	}
	_, first := duration(config, onCreate)
	_, second := duration(config, onDestroy)
	return append(first, second...)
}

func (s *sleeper) Upgrade(_ context.Context, stored provider.Stored) (provider.Object, provider.Diagnostics) {
	v, diags := stored.Decode(s.block.Type())
	return provider.Object{Value: v, Private: stored.Private}, diags
}

func (*sleeper) Read(_ context.Context, req provider.ReadRequest) (provider.Object, provider.Diagnostics) {
	return req.Prior, nil
}

func (*sleeper) Plan(_ context.Context, req provider.PlanRequest) (provider.PlanResponse, provider.Diagnostics) {
	reply := provider.PlanResponse{Planned: provider.Object{Value: req.Proposed}}
	switch prior := req.Prior.Value; {
	case req.Proposed.IsNull():
	case prior.IsNull():
		reply.Planned.Value = with(req.Config, "id", cty.UnknownVal(cty.String))
	case !prior.GetAttr("triggers").RawEquals(req.Config.GetAttr("triggers")):
		reply.RequiresReplace = []cty.Path{cty.GetAttrPath("triggers")}
	}
	return reply, nil
}

func (s *sleeper) Apply(ctx context.Context, req provider.ApplyRequest) (provider.ApplyResponse, provider.Diagnostics) {
	next, diags := req.Planned.Value, provider.Diagnostics(nil)
	switch {
	case next.IsNull():
		diags = s.sleep(ctx, req.Prior, onDestroy)
	case req.Prior.IsNull():
		diags = s.sleep(ctx, next, onCreate)
		next = with(next, "id", now())
	}
	if diags.HasErrors() {
		next = req.Prior
	}
	return provider.ApplyResponse{New: provider.Object{Value: next}}, diags
}

func (s *sleeper) sleep(ctx context.Context, object cty.Value, name string) provider.Diagnostics {
	d, diags := duration(object, name)
	if d == 0 || s.instant {
		return diags
	}
	select {
	case <-time.After(d):
		return nil
	case <-s.stopped:
	case <-ctx.Done():
	}
	return provider.Errorf("Sleep interrupted", "Its %s had not passed. The next apply sleeps for all of it again.", name)
}

// Import takes CREATE,DESTROY, of which one may be empty.
func (s *sleeper) Import(_ context.Context, _, id string, _ cty.Value) ([]provider.Object, provider.Diagnostics) {
	object := with(s.block.Empty(), "id", now())
	create, destroy, found := strings.Cut(id, ",")
	for name, text := range map[string]string{onCreate: create, onDestroy: destroy} {
		if text != "" {
			object = with(object, name, cty.StringVal(text))
		}
	}
	if !found || validate(object).HasErrors() {
		return nil, provider.Errorf("Cannot import the object", `The id of a %s is its two durations, such as "30s,", ",1m" or "30s,1m".`, sleepType)
	}
	return []provider.Object{{Value: object}}, nil
}

func now() cty.Value { return cty.StringVal(time.Now().UTC().Format(time.RFC3339)) }

func with(object cty.Value, name string, v cty.Value) cty.Value {
	attributes := object.AsValueMap()
	attributes[name] = v
	return cty.ObjectVal(attributes)
}

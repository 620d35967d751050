package engine

import (
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/genconfig"
)

// trial lets generated configuration be tried out on an imported object. What
// is still wrong with the last attempt is reported when that is planned.
func (r *remote) trial(imported object) genconfig.Try {
	return func(config cty.Value) (planned cty.Value, refused []cty.Path) {
		for _, d := range r.client.Validate(r.w.calls, r.addr.Resource.Mode, r.typeName(), config) {
			if !d.Warning {
				refused = append(refused, d.Path)
			}
		}
		if len(refused) > 0 {
			return cty.NilVal, refused
		}
		reply, diags := r.ask(settings{marked: config, plain: config}, imported, config)
		if diags.HasErrors() {
			return cty.NilVal, nil
		}
		return reply.Planned.Value, nil
	}
}

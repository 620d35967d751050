package render

import (
	"io"
	"maps"
	"slices"

	"plumb/internal/addr"
	"plumb/internal/plan"
	"plumb/internal/render/chunk"
	"plumb/internal/render/diff"
	"plumb/internal/state"
)

// State prints a state's objects and outputs, as show does.
func State(w io.Writer, s *state.State, schemas plan.Schemas, o Options) error {
	p := &printer{Options: o, plain: true}
	if len(s.Objects) == 0 && len(s.Outputs) == 0 {
		p.put("The state is empty.\n")
	}
	if err := Objects(w, s, s.Addresses(), schemas, o); err != nil {
		return err
	}
	if len(s.Outputs) > 0 {
		p.put("\n\nOutputs:\n\n")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Outputs)) {
		tree := diff.Of(markedIf(s.Outputs[name].Sensitive, s.Outputs[name].Value), o.diff())
		p.member(&tree, place{all: true}, attributeName(name), 0, "\n")
	}
	return p.flush(w)
}

// Objects prints the objects that s has at some addresses, as state show does.
func Objects(w io.Writer, s *state.State, addresses []addr.Object, schemas plan.Schemas, o Options) error {
	return chunk.Write(w, len(addresses), func(buf []byte, i int) ([]byte, error) {
		a, object := addresses[i], s.Objects[addresses[i]]
		v, block, err := schemas.Decode(a, object)
		if err != nil {
			return nil, err
		}
		p := printer{Options: o, plain: true, buf: buf}
		if i > 0 {
			p.put("\n")
			if addresses[i-1].Module != a.Module {
				p.put("\n")
			}
		}
		p.put("# ", Clean(a.Instance.String()), ":")
		if a.Deposed != "" {
			p.put(" (deposed object ", Clean(a.Deposed), ")")
		} else if object.Tainted {
			p.put(" (tainted)")
		}
		p.put("\n")
		p.declaration(a.Resource)
		tree := diff.Objects(block, v, v, o.diff())
		p.body(&tree, place{all: true})
		p.put("\n")
		return p.buf, nil
	})
}

package events

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/engine"
	"plumb/internal/mark"
	"plumb/internal/render/stream"
	"plumb/internal/value"
)

// Listing writes the messages of one list: its start, each result and its end.
func (s *Stream) Listing(l *engine.Listing) error {
	line := func(kind, text string, own fields) {
		maps.Copy(own, fields{"address": l.Addr.String(), "resource_type": l.Addr.Resource.Type})
		s.w.Line(stream.Info, kind, l.Addr.String()+": "+text, fields{kind: own})
	}
	start := fields{}
	if err := disclose(start, "input_config", l.Config); err != nil {
		return err
	}
	line("list_start", "Starting query...", start)
	for _, r := range l.Results {
		found := fields{"display_name": r.DisplayName, "identity_version": l.IdentityVersion}
		err := disclose(found, "identity", r.Identity)
		if err == nil && l.Included {
			err = disclose(found, "resource_object", r.Value)
		}
		if err != nil {
			return err
		}
		if r.Import != "" {
			found["config"], found["import_config"] = strings.TrimSpace(r.Resource), strings.TrimSpace(r.Import)
		}
		line("list_resource_found", "Result found", found)
	}
	line("list_complete", "List complete", fields{"total": len(l.Results)})
	return nil
}

// disclose adds an object that is not null. Its secrets become null, and their paths are listed.
func disclose(to fields, name string, marked cty.Value) error {
	if marked.IsNull() {
		return nil
	}
	plain, marks := mark.Strip(marked)
	var paths []string
	for _, m := range marks {
		paths = append(paths, "."+addr.FormatPath(m.Path))
	}
	if slices.Sort(paths); paths != nil {
		to["sensitive_attribute_paths"] = paths
		plain, _ = cty.Transform(marked, func(_ cty.Path, v cty.Value) (cty.Value, error) {
			if v.IsMarked() {
				return cty.NullVal(v.Type()), nil
			}
			return v, nil
		})
	}
	text, err := value.AppendJSON(nil, plain, plain.Type())
	to[name] = json.RawMessage(text)
	return err
}

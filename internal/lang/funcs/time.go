package funcs

import (
	"time"

	"github.com/zclconf/go-cty/cty"
)

func timeVal(t time.Time) cty.Value { return cty.StringVal(t.UTC().Format(time.RFC3339)) }

var timestampFunc = strict(cty.String, func([]cty.Value) (cty.Value, error) { return timeVal(time.Now()), nil })

func planTimestamp(at time.Time) builtin {
	return strict(cty.String, func([]cty.Value) (cty.Value, error) {
		if at.IsZero() {
			return cty.UnknownVal(cty.String), nil
		}
		return timeVal(at), nil
	})
}

var timeCmpFunc = strict(cty.Number, func(args []cty.Value) (cty.Value, error) {
	var times [2]time.Time
	for i, arg := range args {
		var err error
		if times[i], err = time.Parse(time.RFC3339, arg.AsString()); err != nil {
			return refuse(i, `it must be a time in RFC 3339 format, such as "2030-01-31T12:00:00Z"`)
		}
	}
	return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
}, param("timestamp_a", cty.String), param("timestamp_b", cty.String))

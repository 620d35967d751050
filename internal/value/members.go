package value

import (
	"iter"

	"github.com/zclconf/go-cty/cty"
)

// Members yields the attributes of a known object, or the entries of a known map, in order.
// For objects it takes about half the time of cty's iterator.
func Members(v cty.Value) iter.Seq2[string, cty.Value] {
	return func(yield func(string, cty.Value) bool) {
		if v.Type().IsMapType() {
			for key, element := range v.Elements() {
				if !yield(key.AsString(), element) {
					return
				}
			}
			return
		}
		for _, name := range sortedNames(make([]string, 0, 32), v.Type().AttributeTypes()) {
			if !yield(name, v.GetAttr(name)) {
				return
			}
		}
	}
}

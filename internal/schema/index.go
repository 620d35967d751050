package schema

import "github.com/zclconf/go-cty/cty"

// index finds the elements of a set that may match a pattern, a value whose
// unknown parts match anything. It hashes the elements once for each way in
// which patterns are unknown, and the blocks of one set have few such ways.
type index struct {
	elements []cty.Value
	buckets  map[string]map[int][]int // by outline, then by fingerprint
}

func newIndex(set cty.Value) *index {
	return &index{elements: set.AsValueSlice(), buckets: map[string]map[int][]int{}}
}

// candidates lists, in order, the positions of all elements that match the
// pattern and perhaps of some that do not.
func (x *index) candidates(pattern cty.Value) []int {
	o, name := outlineOf(pattern, nil)
	buckets, ok := x.buckets[string(name)]
	if !ok {
		buckets = make(map[int][]int, len(x.elements))
		for i, element := range x.elements {
			sum := o.fingerprint(element)
			buckets[sum] = append(buckets[sum], i)
		}
		x.buckets[string(name)] = buckets
	}
	return buckets[o.fingerprint(pattern)]
}

// outline says which parts of a pattern are known.
type outline struct {
	key   cty.Value // of this part in its parent
	known bool
	parts []outline
}

// outlineOf also appends a name that is the same for equal outlines.
func outlineOf(pattern cty.Value, name []byte) (outline, []byte) {
	ty := pattern.Type()
	switch {
	case pattern.IsWhollyKnown():
		return outline{known: true}, append(name, 'k')
	case !pattern.IsKnown() || ty.IsSetType():
		return outline{}, append(name, '?')
	}
	var o outline
	name = append(name, '(')
	for key, element := range pattern.Elements() {
		if key.Type() == cty.String {
			name = append(append(name, key.AsString()...), 0)
		}
		var part outline
		part, name = outlineOf(element, name)
		part.key = key
		o.parts = append(o.parts, part)
	}
	return o, append(name, ')')
}

// fingerprint hashes the parts of v that the outline knows.
func (o outline) fingerprint(v cty.Value) int {
	if o.known {
		return v.Hash()
	}
	sum := 0
	for _, part := range o.parts {
		element, _ := child(v, part.key)
		sum = sum*1000003 + part.fingerprint(element)
	}
	return sum
}

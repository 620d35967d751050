package jsonview

import (
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/value"
)

func keyed(ty cty.Type) bool { return ty.IsObjectType() || ty.IsMapType() }

// each writes a collection. Members that omit picks are left out of objects,
// but not of arrays, where that would move the others.
func (w *writer) each(v cty.Value, omit func(cty.Value) bool, element func(*writer, cty.Value)) {
	opening, closing, named := "[", "]", keyed(v.Type())
	if named {
		opening, closing = "{", "}"
	}
	w.open(opening)
	switch {
	case !v.IsKnown():
	case named:
		for name, e := range value.Members(v) {
			if !omit(e) {
				element(w.key(name), e)
			}
		}
	default:
		for _, e := range v.AsValueSlice() {
			element(w, e)
		}
	}
	w.close(closing)
}

func isUnknown(v cty.Value) bool { return !v.IsKnown() }

// isLeaf reports whether nothing can be inside v.
func isLeaf(v cty.Value) bool {
	return v.IsNull() || v.Type().IsPrimitiveType() || v.Type() == cty.DynamicPseudoType
}

// value writes what is known of v, with no type information.
func (w *writer) value(v cty.Value) {
	switch v, _ = v.Unmark(); {
	case v.IsNull() || !v.IsKnown():
		w.raw("null")
	case v.Type().IsPrimitiveType():
		w.raw("")
		var err error
		w.buf, err = value.AppendJSON(w.buf, v, v.Type())
		w.fail(err)
	default:
		w.each(v, isUnknown, (*writer).value)
	}
}

// unknowns writes the shape of v, with true for each unknown part.
func (w *writer) unknowns(v cty.Value) {
	if v, _ = v.Unmark(); !v.IsKnown() || isLeaf(v) {
		w.bool(!v.IsKnown())
		return
	}
	w.each(v, func(e cty.Value) bool { return e.IsKnown() && isLeaf(e) }, (*writer).unknowns)
}

// secrets writes the shape of v, with true for each sensitive part.
func (w *writer) secrets(v cty.Value) {
	if v.IsMarked() || isLeaf(v) {
		w.bool(v.IsMarked())
		return
	}
	w.each(v, func(e cty.Value) bool { return !e.IsMarked() && isLeaf(e) }, (*writer).secrets)
}

// present writes a member unless its value is null.
func (w *writer) present(name string, v cty.Value) {
	if !v.IsNull() {
		w.key(name).value(v)
	}
}

func (w *writer) path(path cty.Path) {
	w.open("[")
	for _, step := range path {
		switch s := step.(type) {
		case cty.GetAttrStep:
			w.string(s.Name)
		case cty.IndexStep:
			w.value(s.Key)
		}
	}
	w.close("]")
}

package value

import (
	"reflect"

	"github.com/zclconf/go-cty/cty"
)

// Identical reports, without reading their elements, whether a and b are copies
// of one value. Equal values that were built apart need not be.
func Identical(a, b cty.Value) bool { return identical(reflect.ValueOf(a), reflect.ValueOf(b)) }

// identical is ==, extended to maps and slices by their addresses. cty never changes either.
func identical(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Map:
		return a.Pointer() == b.Pointer()
	case reflect.Slice:
		return a.Pointer() == b.Pointer() && a.Len() == b.Len()
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return a.Elem().Type() == b.Elem().Type() && identical(a.Elem(), b.Elem())
	case reflect.Struct:
		for i := range a.NumField() {
			if !identical(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}

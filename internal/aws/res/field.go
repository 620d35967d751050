package res

import (
	"errors"
	"maps"
	"reflect"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"plumb/internal/schema"
)

// Fields are the attributes and blocks of one object, by name.
type Fields map[string]*Field

// Field declares an attribute or a block. It starts out optional, updatable and
// mapped to the SDK member of its name; its methods say otherwise and return it.
//
// As in hashicorp/aws, null and the zero value ("", 0, false, no elements) mean
// the same unless the field is Exact.
type Field struct {
	Facts
	members    []string
	inline     bool
	respelt    bool
	each       string
	canonical  func(string) string
	replacesIf func(old, next cty.Value) bool
	checks     []func(cty.Value) error
	conflicts  []string
	send       func(cty.Value) reflect.Value
	take       func(reflect.Value) cty.Value
	resolved   sync.Map // reflect.Type of a struct -> []int, the member's index path
}

// Facts is what tests and documentation may know of a field.
type Facts struct {
	Type cty.Type
	// Fields and Nesting are set for a block; Attribute, if it is written as one.
	Fields    Fields
	Nesting   schema.Nesting
	Attribute bool
	Min, Max  int

	IsRequired, IsOptional, IsComputed bool
	IsSensitive, IsWriteOnly           bool
	IsExact, IsFractional              bool
	IsLocal, IsUnread, IsManual, IsOwn bool
	ForcesReplacement                  bool
	// DefaultValue is planned for null. ImpliedValue is not, but means the same as null.
	DefaultValue, ImpliedValue cty.Value
	EmptyMeansAbsent           bool
	Choices                    []string
	Deprecation, Note          string
}

// Of is an attribute of any type.
func Of(ty cty.Type) *Field { return &Field{Facts: Facts{Type: ty, IsOptional: true}} }

// String is text. It may stand for a member that is an enum, a number, a bool or a time.
func String() *Field { return Of(cty.String) }

// Choice is a string that must be one of the values of an SDK enum.
func Choice[E enum[E]]() *Field { return String().OneOf(Enum[E]()...) }

// ARNString is a string that must be an ARN.
func ARNString() *Field { return String().Check(ARN) }

// Timestamp is a moment, in any spelling of RFC 3339.
func Timestamp() *Field {
	return String().Means(func(s string) string {
		if t, err := time.Parse(time.RFC3339, s); err == nil {
			return t.UTC().Format(time.RFC3339)
		}
		return s
	}).Check(func(s string) error {
		if _, err := time.Parse(time.RFC3339, s); err != nil {
			return errors.New(`must be a time such as "2030-01-31T08:00:00Z"`)
		}
		return nil
	})
}

// Int is a whole number of 32 bits.
func Int() *Field { return Of(cty.Number).check(whole) }

// Float is any number, which includes whole ones of 64 bits.
func Float() *Field {
	f := Of(cty.Number)
	f.IsFractional = true
	return f
}

// Bool is true or false.
func Bool() *Field { return Of(cty.Bool) }

// StringSet is a set of strings.
func StringSet() *Field { return Of(cty.Set(cty.String)) }

// StringList is a list of strings.
func StringList() *Field { return Of(cty.List(cty.String)) }

// StringMap is a map of strings. Its member may be a list of {Key or Name, Value}.
func StringMap() *Field { return Of(cty.Map(cty.String)) }

// Block is a list of at most one block. Its member is a struct, or a list of them.
func Block(fields Fields) *Field { return BlockList(fields).AtMost(1) }

// BlockList is a list of blocks.
func BlockList(fields Fields) *Field { return nested(schema.List, fields) }

// BlockSet is a set of blocks.
func BlockSet(fields Fields) *Field { return nested(schema.Set, fields) }

func nested(n schema.Nesting, fields Fields) *Field {
	f := Of(n.Of(fields.objectType()))
	f.Fields, f.Nesting = fields, n
	return f
}

func (fs Fields) objectType() cty.Type {
	types := make(map[string]cty.Type, len(fs))
	for name, f := range fs {
		types[name] = f.Type
	}
	return cty.Object(types)
}

// With adds more fields, or replaces some, and returns fs.
func (fs Fields) With(more Fields) Fields {
	maps.Copy(fs, more)
	return fs
}

// Outputs turns a resource's fields into the results of a data source, less Plumb's own and the named ones.
func (fs Fields) Outputs(without ...string) Fields {
	for _, name := range without {
		delete(fs, name)
	}
	for name, f := range fs {
		if f.IsOwn {
			delete(fs, name)
			continue
		}
		if f.Fields != nil {
			f.Type = f.Nesting.Of(f.Fields.Outputs().objectType())
		}
		f.Output().DefaultValue = cty.NilVal
	}
	return fs
}

// Required must be written. For a block, that is at least one.
func (f *Field) Required() *Field {
	f.IsRequired, f.IsOptional, f.Min = true, false, 1
	return f
}

// OrComputed is chosen by AWS when it is not written, and then stays as it is.
func (f *Field) OrComputed() *Field {
	f.IsComputed = true
	return f
}

// Output is only ever set by AWS. An update leaves it as it is, unless Type.Plan says Unknown.
func (f *Field) Output() *Field {
	f.IsComputed, f.IsOptional, f.IsRequired, f.Attribute = true, false, false, true
	return f
}

// Optional lets a result of Outputs be written too.
func (f *Field) Optional() *Field {
	f.IsOptional = true
	return f
}

// AsAttribute makes blocks an attribute in the schema, so that `= []` differs from leaving them out.
func (f *Field) AsAttribute() *Field {
	f.Attribute = true
	return f
}

// AtMost limits the number of blocks.
func (f *Field) AtMost(n int) *Field {
	f.Max = n
	return f
}

// Replaces says that a change here, or anywhere inside, needs a new object.
func (f *Field) Replaces() *Field {
	f.ForcesReplacement = true
	return f
}

// ReplacesIf is Replaces for some changes only, which when describes. next may be unknown.
func (f *Field) ReplacesIf(when string, test func(old, next cty.Value) bool) *Field {
	f.replacesIf = test
	return f.Noted("Replaces the object " + when + ".")
}

// Default is planned when the argument is not written.
func (f *Field) Default(v any) *Field {
	f.DefaultValue = f.literal(v)
	return f
}

// Implies is what AWS uses when the argument is not written. It is no change
// from null, and is what an update sends when the argument is removed.
func (f *Field) Implies(v any) *Field {
	f.ImpliedValue = f.literal(v)
	return f
}

func (f *Field) literal(v any) cty.Value {
	converted, err := gocty.ToCtyValue(v, f.Type)
	if err != nil {
		panic(err)
	}
	return converted
}

// EmptyIsAbsent is for a block that AWS reports with default values when there is none, or the reverse.
func (f *Field) EmptyIsAbsent() *Field {
	f.EmptyMeansAbsent = true
	return f
}

// Exact tells the zero value from null: zero is sent, and an absent member is read as null.
// The plugin stores zero for both in most types, so there it must not go with Replaces.
func (f *Field) Exact() *Field {
	f.IsExact = true
	return f
}

// Means compares a string, or each one of a collection, by what canonical makes of it.
// The spelling in state is kept for as long as it means the same.
func (f *Field) Means(canonical func(string) string) *Field {
	f.canonical = canonical
	return f
}

// Respelt goes with Means where the plugin takes another spelling for a change. A new spelling
// is then an update that only stores it, or going back to the plugin might replace the object.
func (f *Field) Respelt() *Field {
	f.respelt = true
	return f
}

// As names the SDK member by its Go name, or by a path such as "Config.Subnets". Of several, the
// first that a struct has is used. Without As the name is the field's own, perhaps with an s.
func (f *Field) As(members ...string) *Field {
	f.members = members
	return f
}

// Inline is for a block whose fields are members of the enclosing struct.
func (f *Field) Inline() *Field {
	f.inline = true
	return f
}

// Each is for strings whose member is a list of structs. It names the member of each that holds the string.
func (f *Field) Each(member string) *Field {
	f.each = member
	return f
}

// Via converts to and from a member of type T by hand. send is not called for null or zero.
func Via[T any](f *Field, send func(cty.Value) T, take func(T) cty.Value) *Field {
	f.send = func(v cty.Value) reflect.Value { return reflect.ValueOf(send(v)) }
	f.take = func(v reflect.Value) cty.Value { return take(v.Interface().(T)) }
	return f
}

// Manual is left out of Fill and Take: the type's own calls send and set it.
func (f *Field) Manual() *Field {
	f.IsManual = true
	return f
}

// Local steers the provider and is no setting of the object in AWS.
func (f *Field) Local() *Field {
	f.IsLocal = true
	return f.Manual()
}

// Unread is sent, but AWS never reports it, so it keeps its value and cannot drift.
func (f *Field) Unread() *Field {
	f.IsUnread = true
	return f
}

// Own marks a field that hashicorp/aws lacks.
func (f *Field) Own() *Field {
	f.IsOwn = true
	return f
}

// Sensitive hides the value from people.
func (f *Field) Sensitive() *Field {
	f.IsSensitive = true
	return f
}

// WriteOnly is never planned or stored. Read it from Object.Config.
func (f *Field) WriteOnly() *Field {
	f.IsWriteOnly = true
	return f.Manual().Unread()
}

// Deprecated warns whoever writes the argument, with advice.
func (f *Field) Deprecated(advice string) *Field {
	f.Deprecation = advice
	return f
}

// Noted adds a sentence to the reference.
func (f *Field) Noted(sentence string) *Field {
	f.Note = sentence
	return f
}

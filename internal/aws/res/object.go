package res

import (
	"context"
	"reflect"
	"slices"
	"time"

	"plumb/internal/aws/conn"
)

// Object is one object during one operation. Its Values start as the planned ones in Create and
// Update, the stored ones in Read and Delete, and the arguments in a data source's Read.
type Object struct {
	Values
	// Region is where the object is, for conn's clients, and has the account. Region.Name is the region; the object's name is Str("name").
	*conn.Region
	// Ctx is for API calls. An interrupt does not end it; it ends the waits.
	Ctx context.Context
	// Old is the object before the operation, and Config what is written. Where there is none, all is null.
	Old, Config Values

	server   *server
	creating bool
	inherits bool
	wrote    bool
	deposed  bool
	memory   memory
	deadline time.Time
	progress func(string)
	warnings []error
}

// ID is the object's id.
func (o *Object) ID() string { return o.Str("id") }

// SetID records that the object exists. A create that fails after this still stores it.
func (o *Object) SetID(id string) { o.Set("id", id) }

// New reports whether the object is being planned or made for the first time, its first Read included.
func (o *Object) New() bool { return o.creating }

// Wrote reports whether a Read follows a create or update, and is no refresh.
func (o *Object) Wrote() bool { return o.wrote }

// Imported reports whether a Read is the first of an import.
func (o *Object) Imported() bool { return !o.creating && !o.Old.Has("id") }

// Deposed reports whether the object has a successor, and only waits to be deleted.
func (o *Object) Deposed() bool { return o.deposed }

// Changed reports whether any of the fields differs in meaning from Old, or is unknown.
func (o *Object) Changed(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return !o.field(name).Same(o.Old.Get(name), o.Get(name)) })
}

// Step is the part of an update that sends some fields.
type Step struct {
	send   func(*Object) error
	fields []string
}

// On is a step that is taken if any of the fields has changed.
func On(send func(*Object) error, fields ...string) Step { return Step{send, fields} }

// Steps takes the steps that are due, in order, until one fails.
func (o *Object) Steps(steps ...Step) error {
	for _, step := range steps {
		if o.Changed(step.fields...) {
			if err := step.send(o); err != nil {
				return err
			}
		}
	}
	return nil
}

// FillChanged is Fill for the fields that have changed, tags apart; with names, only for those.
// A removed one is sent as its Implies value, or else as "", 0, false, an empty list or an
// empty struct. It reports whether it set any member.
func (o *Object) FillChanged(input any, names ...string) bool {
	changed := []string{}
	for name := range o.fields {
		if name != "tags_all" && (names == nil || slices.Contains(names, name)) && o.Changed(name) {
			changed = append(changed, name)
		}
	}
	return o.fill(reflect.ValueOf(input).Elem(), o.Old, true, changed)
}

// Diff is what a list or set gains and loses, by meaning, for a field of blocks.
func (o *Object) Diff(name string) (added, removed []Values) {
	only := func(a, b []Values) []Values {
		others := map[string]bool{}
		for _, block := range b {
			others[block.fields.meaning(block.Value(), true)] = true
		}
		return slices.DeleteFunc(a, func(block Values) bool { return others[block.fields.meaning(block.Value(), true)] })
	}
	return only(o.Blocks(name), o.Old.Blocks(name)), only(o.Old.Blocks(name), o.Blocks(name))
}

// DiffStrings is Diff for a list or set of strings.
func (o *Object) DiffStrings(name string) (added, removed []string) {
	only := func(a, b []string) []string {
		slices.Sort(b)
		return slices.DeleteFunc(a, func(s string) bool {
			_, found := slices.BinarySearch(b, s)
			return found
		})
	}
	return only(o.Strings(name), o.Old.Strings(name)), only(o.Old.Strings(name), o.Strings(name))
}

// Say shows the user one line about a wait.
func (o *Object) Say(line string) {
	if o.progress != nil {
		o.progress(line)
	}
}

// Warn adds a warning to the operation's result.
func (o *Object) Warn(err error) { o.warnings = append(o.warnings, err) }

// With is o with other values, such as Old, for a helper that takes an Object.
func (o *Object) With(v Values) *Object {
	other := *o
	other.Values = v
	return &other
}

// regionOf is where an object is, or is to be. In the state of hashicorp/aws 5 only its ARN tells.
func regionOf(t *Type, v Values) string {
	if v.fields["region"] != nil && v.Has("region") {
		return v.Str("region")
	}
	if arn := storedARN(v); arn != nil && !t.Data && !t.Global {
		return arn[3]
	}
	return ""
}

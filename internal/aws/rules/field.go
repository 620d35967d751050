package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/diag"
	"plumb/internal/review"
)

// field is a part of an object, and the way to it.
type field struct {
	value cty.Value
	path  cty.Path
}

func planned(o *review.Object) field { return field{value: o.After} }
func prior(o *review.Object) field   { return field{value: o.Before} }

// configured is null where the configuration is not at hand.
func configured(o *review.Object) field {
	if o.Source == nil {
		return field{value: cty.NullVal(cty.DynamicPseudoType)}
	}
	return field{value: o.Source.Config()}
}

func (f field) get(name string) field { return field{review.Get(f.value, name), f.path.GetAttr(name)} }

// each lists the elements found along names, each of which is a list or a set.
func (f field) each(names ...string) []field {
	if len(names) == 0 {
		return []field{f}
	}
	var found []field
	all := review.Get(f.value, names[0])
	for i, v := range review.Elements(all) {
		key := v
		if !all.Type().IsSetType() {
			key = cty.NumberIntVal(int64(i))
		}
		found = append(found, field{v, f.path.GetAttr(names[0]).Index(key)}.each(names[1:]...)...)
	}
	return found
}

func (f field) known() bool { return f.value.IsKnown() }

// string is the named attribute; "" if that is absent, null or not known.
func (f field) string(name string) string { return review.String(f.value, name) }

// empty reports whether the value is known to be left out. The provider writes
// that as null, "", 0 or no elements.
func (f field) empty() bool {
	v, _ := f.value.Unmark()
	if v.IsNull() || !v.IsKnown() {
		return v.IsNull()
	}
	if v.CanIterateElements() {
		return v.LengthInt() == 0
	}
	return f.text().s == ""
}

// given reports whether the value is known, and not left out.
func (f field) given() bool { return f.known() && !f.empty() }

// text is a string or a number other than 0, and otherwise empty.
func (f field) text() text {
	t := text{s: review.String(f.value), secret: f.value.IsMarked()}
	if n, ok := review.Int(f.value); ok && n != 0 {
		return number(n, t.secret)
	}
	return t
}

// unset reports whether an argument is certainly left out. One that AWS would
// fill in is unknown in the plan, so only the configuration can tell.
func unset(o *review.Object, name string) bool {
	f := planned(o).get(name)
	if f.known() {
		return f.empty()
	}
	config := configured(o)
	return !config.value.IsNull() && config.get(name).empty()
}

// changes reports whether an update may alter any of the arguments.
func changes(o *review.Object, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		before, _ := review.Get(o.Before, name).UnmarkDeep()
		after, _ := review.Get(o.After, name).UnmarkDeep()
		return !before.RawEquals(after)
	})
}

// text is a user's value on its way into a message. Only String may print it.
type text struct {
	s            string
	secret, bare bool
}

func number(n int64, secret bool) text { return text{strconv.FormatInt(n, 10), secret, true} }

func (t text) String() string {
	switch {
	case t.secret:
		return "(sensitive)"
	case t.bare:
		return t.s
	}
	return strconv.Quote(t.s)
}

// equalling hides t if it equals a secret.
func (t text) equalling(other text) text {
	t.secret = t.secret || other.secret
	return t
}

// choices are the names that something may refer to.
type choices []text

func (c choices) has(t text) bool {
	return slices.ContainsFunc(c, func(choice text) bool { return choice.s == t.s })
}

func (c choices) secret() bool { return slices.ContainsFunc(c, func(t text) bool { return t.secret }) }

func (c choices) String() string {
	if c.secret() {
		return "sensitive ones"
	}
	words := make([]string, len(c))
	for i, t := range c {
		words[i] = t.String()
	}
	return list(words)
}

// instead says what there is, and which of it was probably meant.
func (c choices) instead(given text) string {
	sentence := "It has " + c.String() + "."
	if given.secret || given.bare || c.secret() {
		return sentence
	}
	names := make([]string, len(c))
	for i, t := range c {
		names[i] = t.s
	}
	return sentence + suggest(given.s, names)
}

// suggest also knows of a changed case, and of a name with a part added or lost.
func suggest(given string, names []string) string {
	if hint := diag.Suggest(given, slices.Values(names)); hint != "" {
		return hint
	}
	related := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		a, b := strings.ToLower(given), strings.ToLower(name)
		return min(len(a), len(b)) < 3 || !strings.Contains(a, b) && !strings.Contains(b, a)
	})
	if len(related) != 1 {
		return ""
	}
	return " Did you mean " + strconv.Quote(related[0]) + "?"
}

func list(words []string) string {
	const most = 10
	switch n := len(words); {
	case n == 0:
		return "none"
	case n == 1:
		return words[0]
	case n > most:
		return strings.Join(words[:most], ", ") + " and " + strconv.Itoa(n-most) + " more"
	default:
		return strings.Join(words[:n-1], ", ") + " and " + words[n-1]
	}
}

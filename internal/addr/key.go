// Package addr holds the typed addresses of modules, resources, instances and
// providers. Every address is comparable, so it can key a map.
package addr

import (
	"cmp"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// KeyKind tells how a block is repeated.
type KeyKind uint8

// The kinds of key, in sort order.
const (
	KeyNone KeyKind = iota
	KeyInt
	KeyString
)

// Key tells the instances of one block apart. The zero Key is no key.
type Key struct {
	str  string
	num  int32
	kind KeyKind
}

// NoKey is the key of a block without count or for_each.
var NoKey Key

// IntKey is the key of an instance made by count.
func IntKey(n int) Key { return Key{kind: KeyInt, num: int32(n)} }

// StringKey is the key of an instance made by for_each.
func StringKey(s string) Key { return Key{kind: KeyString, str: s} }

// Kind tells which of Int and Str is meaningful.
func (k Key) Kind() KeyKind { return k.kind }

// Int is the index of a KeyInt key.
func (k Key) Int() int { return int(k.num) }

// Str is the text of a KeyString key.
func (k Key) Str() string { return k.str }

// Value is the key as the language sees it; null for NoKey.
func (k Key) Value() cty.Value {
	switch k.kind {
	case KeyInt:
		return cty.NumberIntVal(int64(k.num))
	case KeyString:
		return cty.StringVal(k.str)
	default:
		return cty.NullVal(cty.DynamicPseudoType)
	}
}

// String is the key as it ends an address, brackets included.
func (k Key) String() string {
	switch k.kind {
	case KeyInt:
		return "[" + strconv.Itoa(int(k.num)) + "]"
	case KeyString:
		return "[" + Quote(k.str) + "]"
	default:
		return ""
	}
}

// Compare orders keys by kind, then integers by number and strings by byte.
func (k Key) Compare(o Key) int {
	return cmp.Or(cmp.Compare(k.kind, o.kind), cmp.Compare(k.num, o.num), cmp.Compare(k.str, o.str))
}

// Quote writes s as an HCL string literal.
func Quote(s string) string {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '{' {
			return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes())
		}
	}
	return `"` + s + `"`
}

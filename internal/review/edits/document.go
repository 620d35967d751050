package edits

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

// deepest is the nesting past which a document is compared as text.
const deepest = 100

// decoded undoes base64 where only one of two texts is in it.
func decoded(a, b string) (string, string) {
	switch plainA, plainB := fromBase64(a), fromBase64(b); {
	case plainA == b || plainB == a:
		return a, a
	case plainA != a && plainB != b:
		return a, b
	case strings.ContainsAny(a, " \n{"):
		return a, plainB
	case strings.ContainsAny(b, " \n{"):
		return plainA, b
	}
	return a, b
}

func fromBase64(text string) string {
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil && utf8.Valid(plain) {
		return string(plain)
	}
	return text
}

// documents reads two texts that are both JSON or YAML collections.
func documents(a, b string) (x, y cty.Value, ok bool) {
	if x, ok = document(a); ok {
		y, ok = document(b)
	}
	return x, y, ok
}

func document(text string) (cty.Value, bool) {
	var tree any
	if !strings.ContainsAny(text, "{[\n") && !strings.Contains(text, ": ") {
		return cty.NilVal, false
	}
	// A script is no document, though its lines may parse as one.
	if strings.HasPrefix(text, "#!") || json.Unmarshal([]byte(text), &tree) != nil && !readYAML(text, &tree) {
		return cty.NilVal, false
	}
	v, ok := fromTree(tree, 0)
	return v, ok && kindOf(v) != scalar
}

// readYAML reads a stream of several documents as a list of them.
func readYAML(text string, tree *any) bool {
	var all []any
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var one any
		if err := decoder.Decode(&one); err != nil {
			if *tree = all; len(all) == 1 {
				*tree = all[0]
			}
			return errors.Is(err, io.EOF) && len(all) > 0
		}
		all = append(all, one)
	}
}

func fromTree(tree any, depth int) (_ cty.Value, ok bool) {
	ok = depth <= deepest
	child := func(tree any) (v cty.Value) {
		if ok {
			v, ok = fromTree(tree, depth+1)
		}
		return v
	}
	entries := map[string]cty.Value{}
	switch tree := tree.(type) {
	case nil:
		return absent, ok
	case bool:
		return cty.BoolVal(tree), ok
	case string:
		return cty.StringVal(tree), ok
	case []any:
		elements := make([]cty.Value, len(tree))
		for i, element := range tree {
			elements[i] = child(element)
		}
		return cty.TupleVal(elements), ok
	case map[string]any:
		for key, element := range tree {
			entries[key] = child(element)
		}
	case map[any]any:
		for key, element := range tree {
			entries[fmt.Sprint(key)] = child(element)
		}
	default:
		text := fmt.Sprint(tree)
		if n, err := cty.ParseNumberVal(text); err == nil {
			return n, ok
		}
		return cty.StringVal(text), ok
	}
	return cty.ObjectVal(entries), ok
}

// alike brings two parts of documents to one shape. Policies write a list of
// one as its element, and "*" for {"AWS": "*"}.
func alike(a, b cty.Value) (cty.Value, cty.Value) {
	if a.IsNull() || b.IsNull() {
		return a, b
	}
	return shapedLike(a, b), shapedLike(b, a)
}

func shapedLike(v, other cty.Value) cty.Value {
	switch {
	case kindOf(v) != sequence && kindOf(other) == sequence:
		return cty.TupleVal([]cty.Value{v})
	case kindOf(v) == scalar && kindOf(other) == mapping:
		entries := other.AsValueMap()
		for key := range entries {
			entries[key] = v
		}
		return cty.ObjectVal(entries)
	}
	return v
}

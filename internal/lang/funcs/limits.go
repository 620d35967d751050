package funcs

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
	"go.yaml.in/yaml/v3"
)

// These limits are stated in docs/limits.md.
const (
	maxText          = 64 << 20  // bytes in a string that a function reads or inflates
	maxValues        = 2_000_000 // values in a result that can outgrow the arguments
	maxNesting       = 1000      // levels in a JSON or YAML document
	maxDigits        = 10_000    // decimal places between a number's first digit and its point
	maxTemplateDepth = 1024      // as in OpenTofu
	maxIncludes      = 100_000
	maxBcryptCost    = 20 // about a minute
)

func tooMuch(format string, limit int) error { return refusal{wholeCall, fmt.Sprintf(format, limit)} }

var (
	errTooLong = tooMuch("the text would be longer than the limit of %d MiB", maxText>>20)
	errTooMany = tooMuch("the result would hold more than the limit of %d values", maxValues)
	errTooDeep = tooMuch("the document is nested deeper than the limit of %d levels", maxNesting)

	errIncludedTooDeep = tooMuch("a template includes itself or others more than %d levels deep", maxTemplateDepth)
)

func checkText(size int) error {
	if size > maxText {
		return errTooLong
	}
	return nil
}

func checkCount(values int) error {
	if values > maxValues {
		return errTooMany
	}
	return nil
}

func readAll(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxText+1))
	if err != nil {
		return nil, err
	}
	return content, checkText(len(content))
}

// peek returns v without its marks, if it is a value of type ty.
func peek(v cty.Value, ty cty.Type) (cty.Value, bool) {
	v, _ = v.Unmark()
	return v, v.Type() == ty && present(v)
}

func textOf(v cty.Value) (string, bool) {
	if v, ok := peek(v, cty.String); ok {
		return v.AsString(), true
	}
	return "", false
}

// elementsIn returns the length of a sequence, or 0 if v is none or is not there.
func elementsIn(v cty.Value) int {
	if v, _ = v.Unmark(); present(v) && isSequence(v.Type()) {
		return v.LengthInt()
	}
	return 0
}

// checkNumber refuses a number such as 1e99999999, which takes too long to write out.
func checkNumber(v cty.Value) error {
	const maxExponent = maxDigits * 3322 / 1000 // in bits
	if n, ok := peek(v, cty.Number); ok {
		if exp := n.AsBigFloat().MantExp(nil); exp > maxExponent || exp < -maxExponent {
			return tooMuch("the number is longer than the limit of %d digits", maxDigits)
		}
	}
	return nil
}

// checkSize measures a value as if its shared parts were copies, and stops at the limit.
func checkSize(v cty.Value) error {
	var values, size int
	for _, part := range cty.DeepValues(v) {
		text, _ := textOf(part)
		values, size = values+1, size+len(text)
		if err := cmp.Or(checkCount(values), checkText(size)); err != nil {
			return err
		}
	}
	return nil
}

// verbSizes matches a verb of format, and captures its width and precision.
var verbSizes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(?:%|[-+# 0]*(\d*)(?:\.(\d*))?)`) })

// padding returns the most that the verbs of a format string can add to their values.
func padding(format cty.Value) int {
	text, _ := textOf(format)
	total := 0
	if !longNumber(text) {
		return 0
	}
	for _, verb := range verbSizes().FindAllStringSubmatch(text, -1) {
		for _, digits := range verb[1:] {
			n, _ := strconv.Atoi(digits) // 0 if there are none, and the largest int if too many
			total += min(n, maxText+1)
		}
	}
	return total
}

// longNumber reports whether s has three digits in a row. Few format strings do.
func longNumber(s string) bool {
	run := 0
	for i := range len(s) {
		if run++; s[i] < '0' || s[i] > '9' {
			run = 0
		} else if run == 3 {
			return true
		}
	}
	return false
}

func checkFormat(args []cty.Value) error { return checkText(padding(args[0])) }

func checkFormatList(args []cty.Value) error {
	rows, rowSize := 1, min(padding(args[0]), maxText+1)
	for _, arg := range args {
		text, _ := textOf(arg)
		rows, rowSize = max(rows, elementsIn(arg)), rowSize+len(text)
	}
	return checkText(rows * rowSize)
}

func checkIndent(args []cty.Value) error {
	var spaces int
	if n, ok := peek(args[0], cty.Number); !ok || gocty.FromCtyValue(n, &spaces) != nil {
		return nil
	}
	text, known := textOf(args[1])
	if known && spaces < 0 {
		return refusal{0, "it must not be negative"}
	}
	return checkText(min(spaces, maxText+1) * max(1, strings.Count(text, "\n")))
}

func checkJoin(args []cty.Value) error {
	separator, _ := textOf(args[0])
	elements := 0
	for _, list := range args[1:] {
		elements += elementsIn(list)
	}
	return checkText((elements - 1) * len(separator))
}

func checkSplit(args []cty.Value) error {
	separator, known := textOf(args[0])
	if text, _ := textOf(args[1]); known && len(text) >= maxValues {
		return checkCount(strings.Count(text, separator))
	}
	return nil
}

func checkRegexAll(args []cty.Value) error {
	pattern, known := textOf(args[0])
	text, _ := textOf(args[1])
	if !known || len(text) < maxValues {
		return nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return blame(0, err)
	}
	return checkCount(len(re.FindAllStringIndex(text, maxValues+1)))
}

// checkReplacement bounds the result of re.ReplaceAllString. Matches do not overlap,
// so each reference to a group adds at most the length of str in all.
func checkReplacement(re *regexp.Regexp, str, with string) error {
	references := strings.Count(with, "$")
	if checkText((len(str)+1)*(1+len(with)+references)) == nil {
		return nil
	}
	size := len(str)
	re.ReplaceAllStringFunc(str, func(match string) string {
		size += len(with) + (references-1)*len(match)
		return ""
	})
	return checkText(size)
}

func checkSetProduct(args []cty.Value) error {
	values := len(args)
	for _, arg := range args {
		values = min(values*elementsIn(arg), maxValues+1)
	}
	return checkCount(values)
}

// checkJSON looks at brackets only. The decoder reads a value once for each level around it.
func checkJSON(args []cty.Value) error {
	text, _ := textOf(args[0])
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return errTooDeep
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return nil
}

// checkYAML measures a document's syntax tree, in which an alias is still a pointer.
// The decoder has no limits, and no tree to show.
func checkYAML(args []cty.Value) error {
	text, _ := textOf(args[0])
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil && strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep // other faults are the decoder's to tell
	}
	var values, size int
	var measure func(n *yaml.Node, depth int) error
	measure = func(n *yaml.Node, depth int) error {
		if n.Alias != nil {
			n = n.Alias
		}
		if depth > maxNesting && len(n.Content) > 0 {
			return errTooDeep
		}
		values, size = values+1, size+len(n.Value)
		err := cmp.Or(checkCount(values), checkText(size))
		for i := 0; err == nil && i < len(n.Content); i++ {
			err = measure(n.Content[i], depth+1)
		}
		return err
	}
	return measure(&root, 0)
}

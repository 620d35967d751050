package render

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
	"plumb/internal/render/diff"
	"plumb/internal/state"
)

// Outputs prints a line NAME = VALUE for each output.
func Outputs(w io.Writer, outputs map[string]state.Output, o Options) error {
	p := &printer{Options: o}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		p.put(Clean(name), " = ")
		if outputs[name].Sensitive && !o.ShowSensitive {
			p.put("<sensitive>")
		} else {
			p.expression(outputs[name].Value, 0)
		}
		p.put("\n")
	}
	return p.flush(w)
}

// Value writes v as an expression that keeps its type, as output NAME does.
func Value(v cty.Value) string {
	var p printer
	p.expression(v, 0)
	return string(p.buf)
}

// Raw is a string, number or bool as output -raw prints it: the exact text, for
// a program to read. Pass it through CleanLines if it goes to a terminal.
func Raw(v cty.Value) (string, error) {
	switch {
	case v.IsNull():
		return "", errors.New("its value is null")
	case v.Type() == cty.String:
		return v.AsString(), nil
	case v.Type().IsPrimitiveType():
		return diff.Literal(v), nil
	}
	return "", fmt.Errorf("only a string, number or bool has a raw form, and its type is %s", v.Type().FriendlyName())
}

// conversion names the function that gives a literal the type ty.
func conversion(ty cty.Type) string {
	switch {
	case ty.IsPrimitiveType():
		return "to" + ty.FriendlyName()
	case ty.IsListType():
		return "tolist"
	case ty.IsSetType():
		return "toset"
	case ty.IsMapType():
		return "tomap"
	}
	return ""
}

func (p *printer) expression(v cty.Value, indent int) {
	switch ty := v.Type(); {
	case v.HasMark(mark.Ephemeral):
		p.put("(ephemeral value)")
	case v.IsMarked():
		p.put("(sensitive value)")
	case !v.IsKnown():
		p.put("(known after apply)")
	case v.IsNull():
		p.null(ty)
	case ty == cty.String && strings.Contains(v.AsString(), "\n"):
		p.lines(v.AsString(), indent)
	case ty.IsCollectionType():
		p.put(conversion(ty), "(")
		p.items(v, indent)
		p.put(")")
	case v.CanIterateElements():
		p.items(v, indent)
	default:
		p.put(diff.Literal(v))
	}
}

func (p *printer) null(ty cty.Type) {
	switch {
	case ty == cty.DynamicPseudoType:
		p.put("null")
	case ty.IsPrimitiveType():
		p.put(conversion(ty), "(null)")
	case ty.IsCollectionType():
		p.put(conversion(ty), "(null) /* of ", ty.ElementType().FriendlyName(), " */")
	default:
		p.put("null /* ", ty.FriendlyName(), " */")
	}
}

func (p *printer) lines(s string, indent int) {
	lines, end := strings.Split(s, "\n"), "EOT"
	taken := map[string]bool{}
	for _, line := range lines {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, end) {
			taken[line] = true
		}
	}
	for taken[end] {
		end += "_"
	}
	p.put("<<")
	if indent > 0 {
		p.put("-")
	}
	p.put(end)
	for _, line := range append(lines, end) {
		p.put("\n")
		p.spaces(indent)
		p.put(Clean(line))
	}
}

func (p *printer) items(v cty.Value, indent int) {
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	opening, closing := "[", "]"
	if keyed {
		opening, closing = "{", "}"
	}
	p.put(opening)
	for key, item := range v.Elements() {
		p.put("\n")
		p.spaces(indent + 2)
		if keyed {
			p.put(diff.Literal(key), " = ")
		}
		p.expression(item, indent+2)
		if !keyed {
			p.put(",")
		}
	}
	if v.LengthInt() > 0 {
		p.put("\n")
		p.spaces(indent)
	}
	p.put(closing)
}

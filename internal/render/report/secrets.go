package report

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"plumb/internal/syntax"
)

// secrets knows which source may hold the value of a sensitive or ephemeral
// variable. It must also serve files that did not parse, so it errs on the side
// of hiding, and goes by name across all modules.
type secrets struct {
	files map[string]*hcl.File
	// secret has every declared variable.
	secret map[string]bool
	hidden map[string][]span
}

type span struct{ from, to int }

var (
	flagged     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(sensitive|ephemeral)"?\s*[=:]\s*([^f\s"]|"[^f])`) })
	declaration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\x{feff}?[ \t]*variable\s+"?([\pL\pN_-]+)"?\s*\{`)
	})
	defaultValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bdefault\s*[=:{]`) })
)

func isConfig(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tofu") ||
		strings.HasSuffix(strings.TrimSuffix(name, ".hcl"), ".tfquery")
}

// isTest leaves out test files in JSON, of which nothing is shown.
func isTest(name string) bool {
	return strings.HasSuffix(name, ".tftest.hcl") || strings.HasSuffix(name, ".tofutest.hcl") || strings.HasSuffix(name, ".tfmock.hcl")
}

func findSecrets(files map[string]*hcl.File) *secrets {
	s := &secrets{files: files, secret: map[string]bool{}, hidden: map[string][]span{}}
	for name, file := range files {
		if file != nil && (isConfig(name) || isTest(name)) {
			for _, v := range variables(name, file) {
				s.secret[v.name] = s.secret[v.name] || flagged().Match(file.Bytes[v.from:v.to])
			}
		}
	}
	return s
}

type variable struct {
	name string
	span
	body *hclsyntax.Body // nil unless it parsed
}

// variables finds the variable blocks of a file. One that did not parse, or is
// written in JSON, is taken to run on to the next or to the end.
func variables(name string, file *hcl.File) []variable {
	var found []variable
	if strings.HasSuffix(name, ".json") {
		if file.Body == nil {
			return nil
		}
		content, _, _ := file.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "variable", LabelNames: []string{"name"}}}})
		for _, b := range content.Blocks {
			found = append(found, variable{name: b.Labels[0], span: span{b.DefRange.Start.Byte, b.Body.MissingItemRange().End.Byte}})
		}
		return found
	}
	parsed := map[int]*hclsyntax.Block{}
	if body, ok := file.Body.(*hclsyntax.Body); ok {
		for _, b := range body.Blocks {
			parsed[b.OpenBraceRange.End.Byte] = b
		}
	}
	matches := declaration().FindAllSubmatchIndex(file.Bytes, -1)
	for i, m := range matches {
		v := variable{name: string(file.Bytes[m[2]:m[3]]), span: span{m[0], len(file.Bytes)}}
		if i+1 < len(matches) {
			v.to = matches[i+1][0]
		}
		if b := parsed[m[1]]; b != nil && intact(b, file.Bytes) {
			v.to, v.body = b.CloseBraceRange.End.Byte, b.Body
		}
		found = append(found, v)
	}
	return found
}

// intact reports whether a block of a file that HCL has parsed has no error.
func intact(b *hclsyntax.Block, src []byte) bool {
	_, diags := hclsyntax.ParseConfig(append(bytes.Clone(b.Range().SliceBytes(src)), '\n'), "", hcl.InitialPos)
	return !diags.HasErrors()
}

// within reports whether those bytes of a file may hold a secret.
func (s *secrets) within(name string, from, to int) bool {
	hidden, ok := s.hidden[name]
	if !ok {
		if isConfig(name) {
			hidden = s.defaults(name)
		} else if isTest(name) {
			hidden = append(s.defaults(name), s.testValues(name)...)
		} else {
			hidden = s.assignments(name)
		}
		s.hidden[name] = hidden
	}
	return slices.ContainsFunc(hidden, func(h span) bool { return h.from < to && from < h.to })
}

func (s *secrets) defaults(name string) []span {
	var hidden []span
	file := s.files[name]
	declared := variables(name, file)
	isJSON := strings.HasSuffix(name, ".json")
	if isJSON && len(declared) == 0 && bytes.Contains(file.Bytes, []byte(`"default"`)) && flagged().Match(file.Bytes) {
		return []span{{0, len(file.Bytes)}}
	}
	for _, v := range declared {
		switch {
		case !s.secret[v.name]:
		case isJSON:
			hidden = append(hidden, v.span)
		case v.body != nil && v.body.Attributes["default"] != nil:
			at := v.body.Attributes["default"].SrcRange
			hidden = append(hidden, span{at.Start.Byte, at.End.Byte})
		default:
			if m := defaultValue().FindIndex(file.Bytes[v.from:v.to]); m != nil {
				hidden = append(hidden, span{v.from + m[0], v.to})
			}
		}
	}
	return hidden
}

// testValues hides what a test file's variables blocks set, but for the variables
// known not to be secret; and all of a file that did not parse.
func (s *secrets) testValues(name string) []span {
	src := s.files[name].Bytes
	file, diags := syntax.ParseFile(src, name)
	if diags.HasErrors() {
		return []span{{0, len(src)}}
	}
	var hidden []span
	_ = hclsyntax.VisitAll(file.Body.(*hclsyntax.Body), func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "sensitive" {
			hidden = append(hidden, span{call.Range().Start.Byte, call.Range().End.Byte})
		}
		if block, ok := node.(*hclsyntax.Block); ok && block.Type == "variables" {
			for name, a := range block.Body.Attributes {
				if secret, declared := s.secret[name]; secret || !declared {
					hidden = append(hidden, span{a.SrcRange.Start.Byte, a.SrcRange.End.Byte})
				}
			}
		}
		return nil
	})
	return hidden
}

// assignments hides all of a file of variable values, but for the lines that
// set a variable known not to be secret: a mistyped name may be meant for one.
func (s *secrets) assignments(name string) []span {
	file := s.files[name]
	var open []hcl.Range
	if file.Body != nil {
		attributes, _ := file.Body.JustAttributes()
		for name, a := range attributes {
			if secret, declared := s.secret[name]; declared && !secret {
				if _, diags := a.Expr.Value(nil); !diags.HasErrors() {
					open = append(open, a.Range)
				}
			}
		}
	}
	slices.SortFunc(open, func(a, b hcl.Range) int { return a.Start.Byte - b.Start.Byte })
	var hidden []span
	from := 0
	for _, at := range append(open, hcl.Range{Start: hcl.Pos{Byte: len(file.Bytes)}}) {
		gap := file.Bytes[from:at.Start.Byte]
		const filler = " \t\r\n,{}"
		if rest := bytes.TrimLeft(gap, filler); len(rest) > 0 {
			start := at.Start.Byte - len(rest)
			hidden = append(hidden, span{start, start + len(bytes.TrimRight(rest, filler))})
		}
		from = at.End.Byte
	}
	return hidden
}

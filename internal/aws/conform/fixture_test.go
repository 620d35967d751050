package conform

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/aws"
	"plumb/internal/aws/res"
	"plumb/internal/lang"
	"plumb/internal/lang/funcs"
)

var (
	types     = sync.OnceValue(aws.Types)
	functions = sync.OnceValue(func() *hcl.EvalContext {
		return &hcl.EvalContext{Functions: funcs.Table(funcs.Env{Applying: true})}
	})
)

func typeName(typ *res.Type) string {
	if typ.Data {
		return "data." + typ.Name
	}
	return typ.Name
}

// eachType runs a subtest for every type, with its fixtures.
func eachType(t *testing.T, test func(t *testing.T, typ *res.Type, fixtures []*fixture)) {
	for _, typ := range types() {
		t.Run(typeName(typ), func(t *testing.T) {
			paths, _ := filepath.Glob(filepath.Join("..", "*", "testdata", typeName(typ), "*.tf"))
			if len(paths) == 0 {
				t.Fatalf("there is no fixture in testdata/%s", typeName(typ))
			}
			var fixtures []*fixture
			for _, path := range paths {
				fixtures = append(fixtures, load(t, typ, path))
			}
			test(t, typ, fixtures)
		})
	}
}

type fixture struct {
	name    string
	blocks  []*block
	subject *block
	leaves  leaves
	locals  map[string]local
	edits   []string

	stays                                                                bool
	cannotRemove, plansNothing, notImported, pluginDiffers, replacesLate map[string]bool
}

type block struct {
	address  string
	typeName string // as written, which may be an alias
	typ      *res.Type
	body     *lang.Body
	inputs   *lang.Inputs
}

type local struct {
	expr   hcl.Expression
	inputs *lang.Inputs
}

func load(t *testing.T, typ *res.Type, path string) *fixture {
	f := &fixture{name: strings.TrimSuffix(filepath.Base(path), ".tf"), leaves: leavesOf(typ), locals: map[string]local{}}
	own, shared := parse(t, path), sharedBlocks(t, path)
	for _, b := range own {
		delete(shared, addressOf(b))
	}
	for _, b := range own {
		if b.Type == "locals" {
			must(t, f.addLocals(b.Body))
		} else {
			must(t, f.addBlock(b, typ, shared))
		}
	}
	if f.subject == nil {
		t.Fatalf("%s has no %s.test", path, typeName(typ))
	}
	_, f.stays = f.locals["stays"]
	f.cannotRemove, f.plansNothing = f.reasons(t, "cannot_remove"), f.reasons(t, "plans_nothing")
	f.notImported, f.pluginDiffers = f.reasons(t, "not_imported"), f.reasons(t, "plugin_differs")
	f.replacesLate = f.reasons(t, "replaces_late")
	return f
}

func parse(t *testing.T, path string) hclsyntax.Blocks {
	text, err := os.ReadFile(path)
	must(t, err)
	file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	must(t, asError(diags))
	return file.Body.(*hclsyntax.Body).Blocks
}

// sharedBlocks are those that the fixtures of a service have in common, by address.
func sharedBlocks(t *testing.T, fixturePath string) map[string]*hclsyntax.Block {
	path, shared := filepath.Join(fixturePath, "..", "..", "shared.tf"), map[string]*hclsyntax.Block{}
	if _, err := os.Stat(path); err == nil {
		for _, b := range parse(t, path) {
			shared[addressOf(b)] = b
		}
	}
	return shared
}

func addressOf(b *hclsyntax.Block) string {
	if b.Type == "data" {
		return "data." + strings.Join(b.Labels, ".")
	}
	return strings.Join(b.Labels, ".")
}

func (f *fixture) addLocals(body *hclsyntax.Body) error {
	f.nameEdits(body, "local.")
	for name, a := range body.Attributes {
		var c lang.Compiler
		expr := c.Expr(a.Expr)
		inputs, diags := c.Finish()
		if diags.HasErrors() {
			return diags
		}
		f.locals[name] = local{expr, inputs}
	}
	return nil
}

// addBlock first adds the blocks that source refers to among shared, and takes them out of it.
func (f *fixture) addBlock(source *hclsyntax.Block, subject *res.Type, shared map[string]*hclsyntax.Block) error {
	i := slices.IndexFunc(types(), func(typ *res.Type) bool {
		return len(source.Labels) == 2 && typ.Data == (source.Type == "data") &&
			(typ.Name == source.Labels[0] || slices.Contains(typ.Aliases, source.Labels[0]))
	})
	if i < 0 {
		return fmt.Errorf("%s: %s %q is no built-in type", source.DefRange(), source.Type, source.Labels)
	}
	b := &block{address: addressOf(source), typeName: source.Labels[0], typ: types()[i]}
	if b.typ == subject && source.Labels[1] == "test" {
		f.subject = b
		f.nameEdits(source.Body, "")
	} else {
		f.nameEdits(source.Body, b.address+".")
	}
	var c lang.Compiler
	if a := source.Body.Attributes["depends_on"]; a != nil {
		c.DependsOn(a.Expr.Variables())
		delete(source.Body.Attributes, "depends_on")
	}
	var diags hcl.Diagnostics
	b.body = c.Body(source.Body, b.typ.Schema().Block, source.DefRange())
	if b.inputs, diags = c.Finish(); diags.HasErrors() {
		return diags
	}
	for _, symbol := range b.inputs.Symbols {
		if needed := shared[symbol.String()]; needed != nil {
			delete(shared, symbol.String())
			if err := f.addBlock(needed, subject, shared); err != nil {
				return err
			}
		}
	}
	f.blocks = append(f.blocks, b)
	return nil
}

// nameEdits lists the calls of edit, and gives a label to each that has none.
func (f *fixture) nameEdits(body *hclsyntax.Body, prefix string) {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		_ = hclsyntax.VisitAll(body.Attributes[name].Expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "edit" && len(call.Args) >= 2 {
				f.nameEdit(call, strings.TrimSuffix(prefix+name, ".for_each"))
			}
			return nil
		})
	}
	for _, b := range body.Blocks {
		switch b.Type {
		case "dynamic":
			f.nameEdits(b.Body, prefix+b.Labels[0]+".")
		case "content":
			f.nameEdits(b.Body, prefix)
		default:
			f.nameEdits(b.Body, prefix+b.Type+".")
		}
	}
}

func (f *fixture) nameEdit(call *hclsyntax.FunctionCallExpr, place string) {
	if len(call.Args) == 2 {
		name := place
		for n := 2; slices.Contains(f.edits, name); n++ {
			name = fmt.Sprintf("%s#%d", place, n)
		}
		call.Args = append(call.Args, &hclsyntax.LiteralValueExpr{Val: cty.StringVal(name), SrcRange: call.CloseParenRange})
	}
	if label, diags := call.Args[2].Value(nil); !diags.HasErrors() && !slices.Contains(f.edits, label.AsString()) {
		f.edits = append(f.edits, label.AsString())
	}
}

// reasons is the keys of a local that gives a reason for each.
func (f *fixture) reasons(t *testing.T, name string) map[string]bool {
	keys := map[string]bool{}
	if _, ok := f.locals[name]; !ok {
		return keys
	}
	v, err := f.scope("").local(name)
	must(t, err)
	for key, reason := range v.AsValueMap() {
		if keys[key] = true; reason.Type() != cty.String || reason.AsString() == "" {
			t.Fatalf("%s: %s gives no reason for %s", f.name, name, key)
		}
	}
	return keys
}

// scope evaluates a fixture with one edit switched on, or none for "".
type scope struct {
	*fixture
	base   *hcl.EvalContext
	values map[string]cty.Value // by address
}

func (f *fixture) scope(edit string) *scope {
	side := function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}
	choose := func(args []cty.Value) cty.Value {
		if args[2].AsString() == edit {
			return args[1]
		}
		return args[0]
	}
	base := functions().NewChild()
	base.Functions = map[string]function.Function{"edit": function.New(&function.Spec{
		Params: []function.Parameter{side, side, {Type: cty.String}},
		Type:   func(args []cty.Value) (cty.Type, error) { return choose(args).Type(), nil },
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return choose(args), nil },
	})}
	return &scope{f, base, map[string]cty.Value{}}
}

func (s *scope) context(inputs *lang.Inputs) (ctx *hcl.EvalContext, err error) {
	ctx = inputs.Context(s.base, func(i int) cty.Value {
		name := inputs.Symbols[i].Name
		v, ok := s.values[name.String()]
		if _, isLocal := s.locals[name.Label]; isLocal && err == nil {
			v, err = s.local(name.Label)
		} else if !ok && err == nil {
			err = fmt.Errorf("%s is not declared before its use", name)
		}
		if err != nil {
			return cty.DynamicVal
		}
		return v
	})
	return ctx, err
}

func (s *scope) local(name string) (cty.Value, error) {
	ctx, err := s.context(s.locals[name].inputs)
	if err != nil {
		return cty.NilVal, err
	}
	v, diags := s.locals[name].expr.Value(ctx)
	return v, asError(diags)
}

func (s *scope) config(b *block) (cty.Value, error) {
	ctx, err := s.context(b.inputs)
	if err != nil {
		return cty.NilVal, err
	}
	v, diags := b.body.Eval(ctx)
	return v, asError(diags)
}

func asError(diags hcl.Diagnostics) error {
	if diags.HasErrors() {
		return diags
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

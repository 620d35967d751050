package suite

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/engine"
	"plumb/internal/lang"
	"plumb/internal/lang/funcs"
	"plumb/internal/mark"
	"plumb/internal/schema"
)

// scope evaluates a test file's own expressions for one run. It computes only
// what that run needs, since the rest may read runs that are yet to come.
type scope struct {
	*run
	base *hcl.EvalContext
	// own has the values of the run's variables block, and shared those of the file's.
	own    map[string]engine.Input
	shared map[string]engine.Input
	// open has the file's variables that are being evaluated.
	open map[string]bool
}

func newScope(r *run) *scope {
	dir, meta := cty.StringVal("."), cty.ObjectVal(map[string]cty.Value{"workspace": cty.StringVal(r.file.Engine.Workspace)})
	return &scope{run: r, own: map[string]engine.Input{}, shared: map[string]engine.Input{}, open: map[string]bool{}, base: &hcl.EvalContext{
		Functions: funcs.Table(funcs.Env{PlanTime: time.Now().UTC(), Applying: true}),
		Variables: map[string]cty.Value{"terraform": meta, "tofu": meta, "path": cty.ObjectVal(map[string]cty.Value{
			"module": dir, "root": dir, "cwd": cty.StringVal(filepath.ToSlash(r.file.Engine.StartDir)),
		})},
	}}
}

// gather gives the run its inputs: from its own block, the file's, or outside.
func (s *scope) gather() (diags hcl.Diagnostics) {
	for _, name := range slices.Sorted(maps.Keys(s.Variables)) {
		expr := s.Variables[name].Expr
		v, more := s.eval(expr)
		s.own[name], diags = engine.Input{Value: v, Range: expr.Range().Ptr()}, append(diags, more...)
	}
	s.inputs = map[string]engine.Input{}
	declared := s.Tree.Module.Variables
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		in, given := s.own[name]
		if !given {
			var more hcl.Diagnostics
			in, given, more = s.variable(name)
			diags = append(diags, more...)
		}
		switch v := declared[name]; {
		case !given && v.Required():
			diags = append(diags, diag.Error(&v.Range, "No value for a required variable",
				"%q has no default. Set it in a variables block of run %q or of its file, or with -var or -var-file.", name, s.Name)...)
		case given:
			s.inputs[name] = in
		}
	}
	return diags
}

// eval evaluates an expression of the file to a known value.
func (s *scope) eval(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	var lc lang.Compiler
	compiled := lc.Expr(expr)
	inputs, diags := lc.Finish()
	values := map[lang.Name]cty.Value{}
	for i := range inputs.Refs {
		ref := &inputs.Refs[i]
		v, more := s.lookUp(ref)
		if values[ref.Name], diags = v, append(diags, more...); v == cty.NilVal && !more.HasErrors() {
			diags = append(diags, unavailable(ref)...)
		}
	}
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	v, more := compiled.Value(inputs.Context(s.withFunctions(inputs.ProviderCalls), func(i int) cty.Value { return values[inputs.Symbols[i].Name] }))
	for _, d := range more {
		d.EvalContext = nil // A value here may be on its way to a sensitive variable.
	}
	if !more.HasErrors() && !v.IsWhollyKnown() {
		more = diag.Error(expr.Range().Ptr(), "Value is not known", "This reads an output that a run with command = plan does not know. Let that run apply, or override what the output is made from.")
	}
	return v, append(diags, more...)
}

// withFunctions is the base context, with the functions of the run's providers if any is called.
func (s *scope) withFunctions(calls []string) *hcl.EvalContext {
	if len(calls) == 0 {
		return s.base
	}
	options := s.file.Engine
	options.Config = s.Tree
	e, _ := s.file.callers.LoadOrStore(s.Tree, engine.New(options))
	ctx := s.base.NewChild()
	ctx.Functions = e.(*engine.Engine).ProviderFunctions(calls)
	return ctx
}

func unavailable(ref *lang.Ref) hcl.Diagnostics {
	if ref.Kind == lang.Variable {
		return diag.Error(&ref.Range, "Reference to an unavailable variable", "Nothing gives %s a value here. Set it in the file's variables block, or with -var.", ref.Name)
	}
	return diag.Error(&ref.Range, "Invalid reference", "Outside its assertions, a test file can read only var.NAME and run.NAME.OUTPUT.")
}

// pseudoResource is the NAME of a reference such as run.NAME, which has a resource's form.
func pseudoResource(ref *lang.Ref, keyword string) (string, bool) {
	return ref.Resource.Name, ref.Kind == lang.Resource && ref.Resource.Mode == addr.Managed && ref.Resource.Type == keyword
}

// lookUp gives cty.NilVal for a name that the file does not know.
func (s *scope) lookUp(ref *lang.Ref) (cty.Value, hcl.Diagnostics) {
	if ref.Kind == lang.Variable {
		in, _, diags := s.variable(ref.Label)
		return s.secret(ref.Label, in.Value), diags
	}
	name, ok := pseudoResource(ref, "run")
	if !ok {
		return cty.NilVal, nil
	}
	earlier := s.file.named[name]
	if earlier == nil || earlier.index >= s.index {
		return cty.NilVal, diag.Error(&ref.Range, "Reference to an unavailable run", "No run named %q comes before run %q in this file.%s",
			name, s.Name, diag.Suggest(name, maps.Keys(s.file.named)))
	}
	if s.await(earlier); earlier.outputs == cty.NilVal {
		return cty.DynamicVal, nil // This run is skipped.
	}
	return earlier.outputs, nil
}

// variable is the value of a variable outside the run's own block.
func (s *scope) variable(name string) (in engine.Input, given bool, diags hcl.Diagnostics) {
	if in, ok := s.shared[name]; ok {
		return in, true, nil
	}
	declared, attr := s.file.Declared[name], s.file.Variables[name]
	// In its own definition, a name stands for the value from outside.
	if attr != nil && !s.open[name] {
		s.open[name], in.Range, given = true, attr.Expr.Range().Ptr(), true
		if in.Value, diags = s.eval(attr.Expr); !diags.HasErrors() {
			first, _ := s.file.values.LoadOrStore(name, in.Value)
			in.Value = first.(cty.Value)
		}
		delete(s.open, name)
	} else {
		in, given, diags = s.file.Global(s.file.TestFile, s.declaration(name))
	}
	if declared != nil && !diags.HasErrors() && (given || !declared.Required()) {
		var err error
		if in.Value, err = declared.Convert(in.Value); err != nil {
			diags = diag.Error(&declared.Range, "Wrong value for a variable", "The variable %q cannot take the value that it is given: %s.", name, err)
		}
		if given = true; declared.Sensitive || declared.Ephemeral {
			in.Value = in.Value.Mark(mark.Sensitive)
		}
	}
	if given && !s.open[name] && !diags.HasErrors() {
		s.shared[name] = in
	}
	return in, given, diags
}

// declaration says how text from the command line is read for a variable.
func (s *scope) declaration(name string) *config.Variable {
	for _, declared := range []map[string]*config.Variable{s.file.Declared, s.Tree.Module.Variables, s.file.Engine.Config.Module.Variables} {
		if v := declared[name]; v != nil {
			return v
		}
	}
	return &config.Variable{Name: name, Range: s.Range}
}

// secret marks a value that the module under test, or the root, declares sensitive.
func (s *scope) secret(name string, v cty.Value) cty.Value {
	for _, m := range []*config.Module{s.Tree.Module, s.file.Engine.Config.Module} {
		if declared := m.Variables[name]; v != cty.NilVal && declared != nil && (declared.Sensitive || declared.Ephemeral) {
			return v.Mark(mark.Sensitive)
		}
	}
	return v
}

// forAssertion serves the names in an assertion that the module does not declare.
func (s *scope) forAssertion(ref *lang.Ref) (cty.Value, hcl.Diagnostics) {
	if name, ok := pseudoResource(ref, "output"); ok {
		if s.Tree.Module.Outputs[name] == nil {
			return cty.NilVal, diag.Error(&ref.Range, "Reference to an undeclared output", "The module under test has no output %q.%s",
				name, diag.Suggest(name, maps.Keys(s.Tree.Module.Outputs)))
		}
		return schema.Member(s.outputs, name), nil
	}
	if name, ok := pseudoResource(ref, "run"); ok && name == s.Name {
		return s.outputs, nil
	}
	if in, ok := s.own[ref.Label]; ok && ref.Kind == lang.Variable {
		return s.secret(ref.Label, in.Value), nil
	}
	return s.lookUp(ref)
}

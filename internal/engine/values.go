package engine

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/graph"
	"plumb/internal/lang"
	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/state"
	"plumb/internal/value"
)

func (w *walk) variable(sc *scope, n *node) hcl.Diagnostics {
	c := sc.cell(n.block)
	given, ok := w.given(sc, n)
	if argument := sc.site.argument(n.block); argument != nil {
		c.waits = sc.parent.cell(argument).waits
	}
	v, diags := w.convert(n, given, ok)
	if w.validating {
		// A module must be valid for any input, but its own checks see the real one.
		c.many, v = &many{values: []cty.Value{v}}, unknownVariable(n.variable)
	}
	c.value = v
	return diags
}

// converted is a value as a variable takes it.
type converted struct {
	value cty.Value
	diags hcl.Diagnostics
}

func (w *walk) convert(n *node, given Input, set bool) (cty.Value, hcl.Diagnostics) {
	if !w.repeated(n) || !compound(given.Value) {
		return variableValue(n.variable, n.site.tree, given, set)
	}
	c := w.converted.of(n, []cty.Value{given.Value}, func() (c converted) {
		c.value, c.diags = variableValue(n.variable, n.site.tree, given, set)
		return c
	})
	return c.value, c.diags
}

// given is the value that a variable was set to, if any.
func (w *walk) given(sc *scope, n *node) (Input, bool) {
	switch argument := sc.site.argument(n.block); {
	case argument != nil:
		return Input{sc.parent.cell(argument).many.values[sc.index], &argument.at}, true
	case sc.parent != nil:
		return Input{}, false
	case w.validating:
		return Input{Value: cty.DynamicVal}, true
	}
	given, ok := w.variables[n.variable.Name]
	return given, ok
}

func variableValue(v *config.Variable, in *config.Tree, given Input, set bool) (cty.Value, hcl.Diagnostics) {
	at := given.Range
	if at == nil {
		at = &v.Range
	}
	switch {
	case !set && v.Default == cty.NilVal:
		return unknownVariable(v), diag.Error(at, "No value for a required variable", "%q has no default. Set it with -var, -var-file or TF_VAR_%s.", v.Name, v.Name)
	case !set:
		return markVariable(v, v.Default), nil
	case !v.Ephemeral && mark.Ephemeral.In(given.Value):
		return unknownVariable(v), diag.Error(at, "Ephemeral value not allowed", "The variable %q takes ephemeral values only if it sets ephemeral = true.", v.Name)
	}
	value, err := v.Convert(given.Value)
	if err != nil {
		return unknownVariable(v), diag.Error(at, "Wrong value for a variable", "The variable %q (%s:%d) cannot take this value: %s.", v.Name, v.Range.Filename, v.Range.Start.Line, err)
	}
	var diags hcl.Diagnostics
	if v.Deprecated != "" && !given.Value.IsNull() && (given.Range != nil || given.Value.IsKnown()) {
		diags = diag.Deprecated(at, "Deprecated variable", v.Deprecated, in.Call != nil && !in.IsLocal())
	}
	return markVariable(v, value), diags
}

func unknownVariable(v *config.Variable) cty.Value {
	return markVariable(v, cty.UnknownVal(v.Type.WithoutOptionalAttributesDeep()))
}

func markVariable(v *config.Variable, value cty.Value) cty.Value {
	return withMarks(value, v.Sensitive, v.Ephemeral)
}

func withMarks(v cty.Value, sensitive, ephemeral bool) cty.Value {
	if sensitive {
		v = v.Mark(mark.Sensitive)
	}
	if ephemeral {
		v = v.Mark(mark.Ephemeral)
	}
	return v
}

func (w *walk) validation(sc *scope, n *node) hcl.Diagnostics {
	ctx := w.enter(sc, n)
	if w.validating {
		ctx = n.inputs.Context(w.bases[sc.site.index], func(i int) cty.Value {
			if n.sources[i] == n.owner {
				return sc.cell(n.owner).many.values[0]
			}
			return cty.DynamicVal
		})
	}
	diags := w.check(n, within(sc.addr, n.name), n.conditions, ctx, "Invalid value for a variable")
	if given, _ := w.given(sc, sc.node(n.owner)); given.Range != nil {
		for _, d := range diags {
			d.Detail += "\n\nThe value is set at " + given.Range.Filename + ":" + strconv.Itoa(given.Range.Start.Line) + "."
		}
	}
	return diags
}

func (w *walk) local(sc *scope, n *node) hcl.Diagnostics {
	v, diags := n.expr.Value(w.enter(sc, n))
	sc.cell(n.block).value = v
	return diags
}

func (w *walk) output(sc *scope, n *node) hcl.Diagnostics {
	c, ctx := sc.cell(n.block), w.enter(sc, n)
	c.value = cty.DynamicVal
	var diags hcl.Diagnostics
	if w.validating {
		diags = lang.Faults(ctx, n.conditions)
	} else if len(n.conditions) > 0 && w.mode != plan.Destroy {
		diags = w.weigh(w.check(n, within(sc.addr, n.name), n.conditions, ctx, "Output precondition failed"))
	}
	if diags.HasErrors() {
		return diags
	}
	v, more := outputValue(n, ctx)
	if diags = append(diags, more...); diags.HasErrors() {
		return diags
	}
	c.value = withMarks(v, n.output.Sensitive, n.output.Ephemeral)
	if sc.parent != nil {
		return diags
	}
	// An apply cannot stop over a provider's late verdict; it hides the value.
	if !n.output.Sensitive && !w.applying && w.mode != plan.Destroy && mark.Sensitive.In(v) {
		return append(diags, diag.Error(&n.at, "Output holds a sensitive value",
			"The output %q would show a sensitive value. Add sensitive = true to the block, or pass a harmless value through nonsensitive().", n.output.Name)...)
	}
	if plain, _ := mark.Strip(v); !value.Storable(plain) {
		return append(diags, unstorable(n.expr.Range().Ptr())...)
	}
	w.phase.rootOutput(n, c.value, c)
	return diags
}

func outputValue(n *node, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	o := n.output
	v, diags := n.expr.Value(ctx)
	if diags.HasErrors() {
		return v, diags
	}
	if !o.Ephemeral && mark.Ephemeral.In(v) {
		return v, diag.Error(n.expr.Range().Ptr(), "Ephemeral value not allowed",
			"The output %q would store an ephemeral value. Only outputs of child modules with ephemeral = true can pass one on; ephemeralasnull() drops it.", o.Name)
	}
	if o.Type == cty.DynamicPseudoType {
		return v, diags
	}
	v = value.WithDefaults(v, o.Defaults)
	converted, err := value.Convert(v, o.Type)
	if err != nil {
		return v, diag.Error(n.expr.Range().Ptr(), "Wrong type of value", "The output %q cannot take this value: %s.", o.Name, lang.ConversionProblem(v, o.Type, err))
	}
	return converted, diags
}

// storedOutput is a root output as state holds it.
func storedOutput(v cty.Value) state.Output {
	plain, marks := mark.Strip(v)
	return state.Output{Value: plain, Sensitive: len(marks) > 0}
}

// instantiate makes the scopes of a call's instances.
func (w *walk) instantiate(n *node) {
	child := n.site.children[n.call.Name]
	for _, at := range w.slots(n, n.block) {
		m := at.scope.cell(n.block).many
		sc := newScope(child, at.scope, at.scope.addr.Child(n.call.Name, m.Key(at.index)), at.index)
		if w.opts.Doubles != nil && !w.validating {
			if outputs, ok := w.opts.Doubles.Outputs(sc.addr); ok {
				sc.outputs = &outputs
			}
		}
		m.children, w.scopes[child.index] = append(m.children, sc), append(w.scopes[child.index], sc)
	}
}

// argument evaluates one argument of a call for each of its instances.
func (w *walk) argument(job *graph.Job, n *node) {
	w.eachCell(job, n, func(sc *scope, n *node) hcl.Diagnostics {
		if call := sc.cell(n.owner); w.active(call) {
			sc.cell(n.block).many = &many{ctx: w.enter(sc, n), values: make([]cty.Value, call.many.Len())}
		}
		return nil
	}, func() {
		slots := w.slots(n, n.owner)
		job.Each(len(slots), func(i int) {
			sc, index := slots[i].scope, slots[i].index
			m := sc.cell(n.block).many
			var diags hcl.Diagnostics
			m.values[index], diags = n.expr.Value(sc.cell(n.owner).many.Bind(m.ctx, index))
			w.report(job, diags)
		}, nil)
	})
}

// providerKey is the instance of its provider that a resource instance uses.
func (w *walk) providerKey(sc *scope, n *node, ctx *hcl.EvalContext) (addr.Key, hcl.Diagnostics) {
	if n.binding.Key == nil {
		return addr.NoKey, nil
	}
	var v cty.Value
	if n.keyNode == nil {
		var diags hcl.Diagnostics
		if v, diags = n.resource.providerKey.Value(ctx); diags.HasErrors() {
			return addr.NoKey, diags
		}
	} else {
		for sc.parent.site != n.keyNode.site {
			sc = sc.parent
		}
		v = sc.parent.cell(n.keyNode.block).many.values[sc.index]
	}
	v, err := value.Convert(v, cty.String)
	if err != nil || v.IsMarked() || !v.IsKnown() || v.IsNull() {
		return addr.NoKey, diag.Error(n.binding.Key.Range().Ptr(), "Invalid provider key", "A provider's key is a string that is known during plan and is not secret.")
	}
	return addr.StringKey(v.AsString()), nil
}

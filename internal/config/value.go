package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/value"
)

var (
	variableShape  = closed("description default type sensitive ephemeral nullable const deprecated", "validation")
	outputShape    = closed("description value type sensitive ephemeral deprecated depends_on", "precondition")
	conditionShape = closed("condition error_message")

	// A module block could not set variables with these names.
	reservedVariables = []string{"source", "version", "providers", "count", "for_each", "depends_on", "lifecycle", "locals", "provider", "_"}
)

// Required reports whether v has no default.
func (v *Variable) Required() bool { return v.Default.Type() == cty.NilType }

// Convert gives the value that v has when it is set to given, which is
// cty.NilVal if it is not set. Marks are kept, and none are added. The error
// quotes no value, and names no key of a sensitive or ephemeral one.
func (v *Variable) Convert(given cty.Value) (cty.Value, error) {
	if given.Type() == cty.NilType {
		if v.Required() {
			return cty.DynamicVal, errors.New("a value is required")
		}
		return v.Default, nil
	}
	val, err := v.conform(given)
	switch {
	case err != nil:
		return cty.DynamicVal, err
	case v.Nullable || !val.IsNull():
		return val, nil
	case v.Required():
		return cty.DynamicVal, errors.New("it may not be null, as the variable has nullable = false and no default")
	}
	return v.Default.WithSameMarks(val), nil
}

func (v *Variable) conform(given cty.Value) (cty.Value, error) {
	if v.Type == cty.DynamicPseudoType {
		return given, nil
	}
	given = value.WithDefaults(given, v.Defaults)
	val, err := value.Convert(given, v.Type)
	if err == nil {
		return val, nil
	}
	if v.Sensitive || v.Ephemeral || given.ContainsMarked() {
		return val, fmt.Errorf("a value of type %s is required", typeexpr.TypeString(v.Type))
	}
	if at, ok := errors.AsType[cty.PathError](err); ok && len(at.Path) > 0 {
		return val, fmt.Errorf("at %s: %w", addr.FormatPath(at.Path), err)
	}
	return val, err
}

func (d *decoder) newVariable(block *hcl.Block) *Variable {
	v := &Variable{Name: block.Labels[0], Type: cty.DynamicPseudoType, Nullable: true, Range: block.DefRange}
	d.variable(v, block)
	return v
}

func (d *decoder) variable(v *Variable, block *hcl.Block) {
	if slices.Contains(reservedVariables, v.Name) {
		d.fail(block.LabelRanges[0], "Reserved variable name", "%q has a meaning of its own in a module block, so no caller could set this variable. Rename it.", v.Name)
	}
	c := d.split(block.Body, variableShape)
	d.text(c, "description", &v.Description)
	d.text(c, "deprecated", &v.Deprecated)
	d.flag(c, "sensitive", &v.Sensitive)
	d.flag(c, "ephemeral", &v.Ephemeral)
	d.flag(c, "nullable", &v.Nullable)
	d.flag(c, "const", &v.Const)
	if v.Const && (v.Sensitive || v.Ephemeral) {
		d.fail(block.DefRange, "Constant variable cannot be secret", "A const variable may end up in a module's source address, so it cannot be sensitive or ephemeral. Remove one of the two settings.")
	}
	if expr := c.expr("type"); expr != nil {
		v.Type, v.Defaults = d.variableType(expr)
		v.TypeGiven = true
	}
	d.variableDefault(v, c.expr("default"), block.DefRange)
	for _, rule := range d.conditions(c, "validation") {
		isSelf := func(t hcl.Traversal) bool {
			return head(t) == "var."+v.Name || head(t) == "var."
		}
		if !slices.ContainsFunc(rule.Test.Variables(), isSelf) {
			d.fail(rule.Test.Range(), "Validation ignores its variable", "The condition must test var.%s.", v.Name)
		}
		v.Validations = append(v.Validations, rule)
	}
}

// variableDefault also converts a default anew when an override changes only the type.
func (d *decoder) variableDefault(v *Variable, expr hcl.Expression, at hcl.Range) {
	if expr != nil {
		val, diags := expr.Value(nil)
		if v.Default, at = val, expr.Range(); !d.add(diags) {
			v.Default = cty.DynamicVal
		}
	}
	if v.Required() {
		return
	}
	val, err := v.conform(v.Default)
	if err == nil && val.IsNull() && !v.Nullable {
		err = errors.New("it may not be null, as the variable has nullable = false")
	}
	if err != nil {
		d.fail(at, "Invalid default value", "The default does not suit variable %q: %s.", v.Name, err)
		val = cty.DynamicVal
	}
	v.Default = val
}

// variableType also takes the bare list and map of Terraform 0.11.
func (d *decoder) variableType(expr hcl.Expression) (cty.Type, *typeexpr.Defaults) {
	switch hcl.ExprAsKeyword(expr) {
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	}
	return d.typeConstraint(expr)
}

func (d *decoder) typeConstraint(expr hcl.Expression) (cty.Type, *typeexpr.Defaults) {
	if isQuoted(expr) {
		v, _ := expr.Value(nil)
		rewrite := v.AsString()
		if rewrite == "list" || rewrite == "map" {
			rewrite += "(string)"
		}
		d.fail(expr.Range(), "Quoted type", "Types have been written without quotes since Terraform 0.12. Write: type = %s", rewrite)
		return cty.DynamicPseudoType, nil
	}
	if expr = d.native(expr); expr == nil {
		return cty.DynamicPseudoType, nil
	}
	ty, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr)
	if !d.add(diags) {
		return cty.DynamicPseudoType, nil
	}
	return ty, defaults
}

func (d *decoder) output(o *Output, block *hcl.Block) {
	c := d.split(block.Body, outputShape)
	d.require(block, c, "value")
	c.set("value", &o.Expr)
	d.text(c, "description", &o.Description)
	d.text(c, "deprecated", &o.Deprecated)
	d.flag(c, "sensitive", &o.Sensitive)
	d.flag(c, "ephemeral", &o.Ephemeral)
	if expr := c.expr("type"); expr != nil {
		o.Type, o.Defaults = d.typeConstraint(expr)
	}
	d.dependsOn(c, &o.DependsOn)
	o.Preconditions = append(o.Preconditions, d.conditions(c, "precondition")...)
}

func (d *decoder) locals(block *hcl.Block) []*Local {
	args, diags := block.Body.JustAttributes()
	d.add(diags)
	locals := make([]*Local, 0, len(args))
	for name, arg := range args {
		if !isIdentifier(name) {
			d.failName(name, arg.NameRange)
		}
		locals = append(locals, &Local{Name: name, Expr: arg.Expr, Range: arg.Range})
	}
	return locals
}

func (d *decoder) conditions(c content, blockType string) []*Condition {
	var conditions []*Condition
	for _, block := range c.blocks {
		if block.Type != blockType {
			continue
		}
		if d.override {
			d.refuseOverride(block.DefRange, blockType)
			continue
		}
		inner := d.split(block.Body, conditionShape)
		if !d.require(block, inner, "condition", "error_message") {
			continue
		}
		test := inner.expr("condition")
		if len(test.Variables()) == 0 {
			d.fail(test.Range(), "Condition tests nothing", "This condition refers to nothing, so its result can never change. Refer to the value that it is meant to test.")
			continue
		}
		conditions = append(conditions, &Condition{Test: test, Message: inner.expr("error_message"), Range: block.DefRange})
	}
	return conditions
}

func (d *decoder) checkRootOutputs(root *Module) {
	for _, o := range root.Outputs {
		if o.Ephemeral {
			d.fail(o.Range, "Ephemeral output in the root module", "The root module's outputs are stored in the state, so only a called module's can be ephemeral. Remove this output.")
		}
	}
}

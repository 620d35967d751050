package lang

import (
	"math/big"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/mark"
)

// MaxInstances bounds the instances of one block, and of a whole run.
const MaxInstances = 1_000_000

// Repeat is a block's compiled count, for_each or enabled argument.
type Repeat struct {
	// Expr is nil for a block that always has one instance.
	Expr hcl.Expression
	Kind addr.KeyKind
}

// Repeat compiles r, and puts count or each in scope for what is compiled next.
func (c *Compiler) Repeat(r config.Repeat) Repeat {
	c.Scope = Scope{}
	repeat := Repeat{Expr: c.Expr(r.Enabled)}
	switch {
	case r.Count != nil:
		repeat = Repeat{c.Expr(r.Count), addr.KeyInt}
	case r.ForEach != nil:
		repeat = Repeat{c.Expr(r.ForEach), addr.KeyString}
	}
	c.Scope = repeat.Scope()
	return repeat
}

// Scope is what the instances of such a block can refer to.
func (r Repeat) Scope() Scope {
	return Scope{Count: r.Kind == addr.KeyInt, Each: r.Kind == addr.KeyString}
}

// Argument is the name of the argument that decides the instances.
func (r Repeat) Argument() string {
	return [...]string{addr.KeyNone: "enabled", addr.KeyInt: "count", addr.KeyString: "for_each"}[r.Kind]
}

// Expansion is the instances of one block in one module instance, in key order.
type Expansion struct {
	Kind addr.KeyKind
	// Unknown is set when the instances cannot be told yet. There is then one,
	// without a key, that stands for any.
	Unknown bool

	n      int
	keys   []string
	values []cty.Value
}

// Any is the expansion with one instance that stands for any.
func (r Repeat) Any() Expansion { return Expansion{Kind: r.Kind, Unknown: true, n: 1} }

// Expand evaluates the argument.
func (r Repeat) Expand(ctx *hcl.EvalContext) (Expansion, hcl.Diagnostics) {
	if r.Expr == nil {
		return Expansion{n: 1}, nil
	}
	v, diags := Convert(r.Expr, ctx, [...]cty.Type{cty.Bool, cty.Number, cty.DynamicPseudoType}[r.Kind], r.Argument())
	if diags.HasErrors() {
		return r.Any(), diags
	}
	x, problem := r.expand(v)
	if problem != "" {
		return r.Any(), append(diags, r.Invalid(ctx, problem)...)
	}
	return x, diags
}

// Invalid reports a problem with the argument's value.
func (r Repeat) Invalid(ctx *hcl.EvalContext, problem string) hcl.Diagnostics {
	return In(r.Expr, ctx, diag.Error(r.Expr.Range().Ptr(), "Invalid "+r.Argument()+" argument", "%s %s", r.Argument(), problem))
}

func (r Repeat) expand(marked cty.Value) (Expansion, string) {
	v, _ := marked.Unmark()
	switch {
	case marked.HasMark(mark.Ephemeral):
		return Expansion{}, "cannot use an ephemeral value, because the instances are stored in the plan and the state."
	case marked.HasMark(mark.Sensitive) && r.Kind == addr.KeyString:
		return Expansion{}, "cannot use a sensitive value, because its keys are shown in addresses. If the keys are not secret, pass them through nonsensitive()."
	case v.IsNull():
		return Expansion{}, "cannot be null. For no instances, give " + [...]string{"false.", "0.", "{}."}[r.Kind]
	case r.Kind == addr.KeyString:
		return r.forEach(v)
	case !v.IsKnown():
		return r.Any(), ""
	case r.Kind == addr.KeyNone && v.True():
		return Expansion{n: 1}, ""
	case r.Kind == addr.KeyNone:
		return Expansion{}, ""
	}
	count := v.AsBigFloat()
	if !count.IsInt() || count.Sign() < 0 {
		return Expansion{}, "must be a whole number, 0 or more."
	}
	if count.Cmp(big.NewFloat(MaxInstances)) > 0 {
		return Expansion{}, "is above the limit of 1,000,000 instances. Split the configuration."
	}
	n, _ := count.Int64()
	return Expansion{Kind: addr.KeyInt, n: int(n)}, ""
}

func (r Repeat) forEach(v cty.Value) (Expansion, string) {
	ty := v.Type()
	if !ty.IsMapType() && !ty.IsObjectType() && !ty.IsSetType() && ty != cty.DynamicPseudoType {
		return Expansion{}, "needs a map or a set of strings, and this is " + describe(v) + ". toset() turns a list of strings into a set."
	}
	if !v.IsKnown() {
		return r.Any(), ""
	}
	n := v.LengthInt()
	x := Expansion{Kind: addr.KeyString, n: n, keys: make([]string, 0, n), values: make([]cty.Value, 0, n)}
	for key, value := range v.Elements() {
		switch {
		case !key.IsWhollyKnown():
			return r.Any(), ""
		case key.Type() != cty.String:
			return Expansion{}, "takes a set only if it holds strings, and this is " + describe(v) + ". Make a map of it with a for expression."
		case key.IsNull():
			return Expansion{}, "cannot take a set that holds null. Remove it with compact()."
		}
		x.keys, x.values = append(x.keys, key.AsString()), append(x.values, value)
	}
	return x, ""
}

// Covering is the smallest expansion that has the keys, which are of one kind.
// It gives keys and values, but no contexts.
func Covering(keys []addr.Key) Expansion {
	slices.SortFunc(keys, addr.Key.Compare)
	last := keys[len(keys)-1]
	if last.Kind() == addr.KeyInt {
		return Expansion{Kind: addr.KeyInt, n: min(last.Int()+1, MaxInstances)}
	}
	x := Expansion{Kind: addr.KeyString, n: len(keys)}
	for _, key := range keys {
		x.keys = append(x.keys, key.Str())
	}
	return x
}

// Len counts the instances.
func (x *Expansion) Len() int { return x.n }

// Key is the key of the i'th instance.
func (x *Expansion) Key(i int) addr.Key {
	switch {
	case x.Unknown || x.Kind == addr.KeyNone:
		return addr.NoKey
	case x.Kind == addr.KeyInt:
		return addr.IntKey(i)
	}
	return addr.StringKey(x.keys[i])
}

// Index finds the instance with a key.
func (x *Expansion) Index(key addr.Key) (int, bool) {
	switch {
	case x.Unknown || key.Kind() != x.Kind:
		return 0, false
	case x.Kind == addr.KeyString:
		return slices.BinarySearch(x.keys, key.Str())
	}
	return key.Int(), key.Int() < x.n
}

// Bind returns the context of the i'th instance.
func (x *Expansion) Bind(ctx *hcl.EvalContext, i int) *hcl.EvalContext {
	switch {
	case x.Kind == addr.KeyNone:
		return ctx
	case x.Unknown && x.Kind == addr.KeyInt:
		return bindCount(ctx, cty.UnknownVal(cty.Number))
	case x.Unknown:
		return BindEach(ctx, cty.UnknownVal(cty.String), cty.DynamicVal)
	case x.Kind == addr.KeyInt:
		return BindKey(ctx, addr.IntKey(i))
	}
	return BindEach(ctx, cty.StringVal(x.keys[i]), x.values[i])
}

// BindKey returns the context of an instance of which only the key is known.
func BindKey(ctx *hcl.EvalContext, key addr.Key) *hcl.EvalContext {
	switch key.Kind() {
	case addr.KeyInt:
		return bindCount(ctx, key.Value())
	case addr.KeyString:
		return BindEach(ctx, key.Value(), cty.DynamicVal)
	default:
		return ctx
	}
}

func bindCount(ctx *hcl.EvalContext, index cty.Value) *hcl.EvalContext {
	return With(ctx, "count", cty.ObjectVal(map[string]cty.Value{"index": index}))
}

// BindEach returns a context with each.key and each.value.
func BindEach(ctx *hcl.EvalContext, key, value cty.Value) *hcl.EvalContext {
	return With(ctx, "each", cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}))
}

// Collect makes the block's value from those of its instances. One that is
// cty.NilVal is left out where that moves no other, and is otherwise unknown.
func (x *Expansion) Collect(instance func(i int) cty.Value) cty.Value {
	switch {
	case x.Unknown:
		return cty.DynamicVal
	case x.Kind == addr.KeyInt:
		values, length := make([]cty.Value, x.n), 0
		for i := range values {
			if values[i] = instance(i); values[i] == cty.NilVal {
				values[i] = cty.DynamicVal
			} else {
				length = i + 1
			}
		}
		return cty.TupleVal(values[:length])
	case x.Kind == addr.KeyString:
		values := make(map[string]cty.Value, x.n)
		for i, key := range x.keys {
			if v := instance(i); v != cty.NilVal {
				values[key] = v
			}
		}
		return cty.ObjectVal(values)
	case x.n == 0:
		return cty.NullVal(cty.DynamicPseudoType)
	}
	if v := instance(0); v != cty.NilVal {
		return v
	}
	return cty.DynamicVal
}

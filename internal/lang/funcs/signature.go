package funcs

import (
	"maps"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Signature is what a function takes and gives.
type Signature struct {
	Description string
	Params      []function.Parameter
	Variadic    *function.Parameter
	// Result is cty.DynamicPseudoType where it depends on the arguments.
	Result cty.Type
}

// Signatures describes the functions of Table, by the same names.
func Signatures() map[string]Signature {
	all := ownFunctions()
	maps.Copy(all, impure)
	maps.Copy(all, templateFunctions(func() *rendering { return newRendering(nil) }))
	all["plantimestamp"] = planTimestamp(time.Time{})
	for name, f := range libraryFunctions() {
		all[name] = from(f)
	}
	signatures, described := map[string]Signature{}, descriptions()
	for name, b := range all {
		s := b.signature()
		s.Description = described[name]
		signatures[name], signatures[namespace+name] = s, s
	}
	return signatures
}

// signature finds the result's type by a call with unknown arguments.
func (b builtin) signature() Signature {
	s := Signature{Result: cty.DynamicPseudoType}
	var args []cty.Value
	declared := func(p function.Parameter) function.Parameter {
		ty := p.Type
		if ty.IsCapsuleType() { // it takes any expression
			p.Type = cty.DynamicPseudoType
		}
		args = append(args, cty.UnknownVal(ty))
		return p
	}
	for _, p := range b.params {
		s.Params = append(s.Params, declared(p))
	}
	if b.variadic != nil {
		s.Variadic = new(declared(*b.variadic))
	}
	if result, err := b.run(args); err == nil {
		s.Result = result.Type()
	}
	return s
}

package funcs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/mark"
	"plumb/internal/value"
)

// expose makes b callable from HCL, and keeps secret arguments out of its errors.
//
// A plain wrapper would cost one more walk through every argument, since cty searches them
// for marks on each call. So arguments arrive sealed in capsules, which cty cannot look into.
// That also leaves their conversion to us: HCL's is quadratic, and its errors quote map keys.
func expose(b builtin) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(sealed []cty.Value, _ cty.Type) (cty.Value, error) {
			args := make([]cty.Value, len(sealed))
			for i, arg := range sealed {
				args[i] = unseal(arg)
			}
			result, err := b.run(args)
			if err != nil {
				return cty.NilVal, explain(err, args)
			}
			return result, nil
		},
	}
	for _, p := range b.params {
		spec.Params = append(spec.Params, sealedParam(p))
	}
	if b.variadic != nil {
		spec.VarParam = new(sealedParam(*b.variadic))
	}
	return function.New(spec)
}

var sealedType cty.Type

func init() {
	evaluate := customdecode.CustomExpressionDecoderFunc(
		func(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
			v, diags := expr.Value(ctx)
			return cty.CapsuleVal(sealedType, &v), diags
		})
	sealedType = decodedType("argument", reflect.TypeFor[cty.Value](), evaluate)
}

// decodedType returns a parameter type for which HCL calls decode in place of evaluating the argument.
func decodedType(name string, native reflect.Type, decode customdecode.CustomExpressionDecoderFunc) cty.Type {
	return cty.CapsuleWithOps(name, native, &cty.CapsuleOps{
		ExtensionData: func(key any) any {
			if key == customdecode.CustomExpressionDecoder {
				return decode
			}
			return nil
		},
	})
}

func sealedParam(p function.Parameter) function.Parameter {
	if !p.Type.IsCapsuleType() { // try, can and convert decode their arguments themselves
		p.Type = sealedType
	}
	p.AllowMarked = true
	return p
}

func unseal(v cty.Value) cty.Value {
	if inner, ok := v.EncapsulatedValue().(*cty.Value); ok {
		return *inner
	}
	return v
}

func (b builtin) run(given []cty.Value) (result cty.Value, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = function.PanicError{Value: r}
		}
	}()
	args := make([]cty.Value, len(given))
	for i, arg := range given {
		if args[i], err = accept(arg, b.param(i).Type); err != nil {
			return cty.NilVal, blame(i, err)
		}
	}
	if result, err = b.call(args); err != nil {
		return cty.NilVal, err
	}
	return result, checkNumber(result)
}

// accept converts an argument, which may be a number before or only after that.
func accept(arg cty.Value, ty cty.Type) (cty.Value, error) {
	if err := checkNumber(arg); err != nil {
		return cty.NilVal, err
	}
	converted, err := value.Convert(arg, ty)
	if err != nil {
		return cty.NilVal, err
	}
	return converted, checkNumber(converted)
}

// A refusal is an error whose text holds nothing of any secret argument, so it is always shown.
type refusal struct {
	arg  int // or wholeCall
	text string
}

const wholeCall = -1

func (r refusal) Error() string { return r.text }

func refuse(arg int, text string) (cty.Value, error) { return cty.NilVal, refusal{arg, text} }

// blame lays err, which may be nil, on an argument.
func blame(arg int, err error) error {
	if err == nil {
		return nil
	}
	if r, ok := errors.AsType[refusal](err); ok {
		return refusal{arg, r.text}
	}
	return function.NewArgError(arg, err)
}

// withheld ends the text of an error that has been cut short.
const withheld = "the reason is withheld, since it could reveal a sensitive or ephemeral value"

// explain turns the error of a call into one that is fit to show. Any error but a refusal
// may quote the arguments in some form, so it is replaced if one of them holds a secret.
func explain(err error, args []cty.Value) error {
	arg, text := wholeCall, err.Error()
	if r, ok := errors.AsType[refusal](err); ok {
		arg = r.arg
	} else {
		if e, ok := errors.AsType[function.ArgError](err); ok {
			arg = e.Index
		}
		if e, ok := errors.AsType[function.PanicError](err); ok {
			text = fmt.Sprintf("it cannot work with these arguments (%v)", e.Value)
		}
		if slices.ContainsFunc(args, holdsSecret) {
			text = withheld
		}
	}
	if arg == wholeCall {
		return errors.New(text)
	}
	return function.NewArgError(arg, errors.New(text))
}

func holdsSecret(v cty.Value) bool { return mark.Sensitive.In(v) || mark.Ephemeral.In(v) }

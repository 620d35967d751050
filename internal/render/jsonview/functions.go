package jsonview

import (
	"encoding/json"
	"io"

	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/lang/funcs"
)

// Functions writes the signatures of functions as metadata functions -json does.
func Functions(out io.Writer, signatures map[string]funcs.Signature) error {
	describe := func(p function.Parameter) parameter {
		return parameter{Name: p.Name, Nullable: p.AllowNull, Type: p.Type}
	}
	return json.NewEncoder(out).Encode(struct {
		FormatVersion string                       `json:"format_version"`
		Signatures    map[string]functionSignature `json:"function_signatures"`
	}{"1.0", mapValues(signatures, func(s funcs.Signature) functionSignature {
		described := functionSignature{Description: s.Description, Return: s.Result}
		for _, p := range s.Params {
			described.Parameters = append(described.Parameters, describe(p))
		}
		if s.Variadic != nil {
			described.Variadic = new(describe(*s.Variadic))
		}
		return described
	})})
}

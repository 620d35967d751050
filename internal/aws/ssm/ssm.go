// Package ssm declares the types of Parameter Store.
package ssm

import (
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource type and the data source.
func Types() []*res.Type { return []*res.Type{parameter(), parameterSource()} }

const (
	notFound = "ParameterNotFound"
	secure   = string(types.ParameterTypeSecureString)
)

// get reads one parameter. GetParameters would take ten, but is a permission of its own.
func get(o *res.Object, name string, decrypt bool) (*types.Parameter, error) {
	out, err := conn.SSM(o.Region).GetParameter(o.Ctx, &ssm.GetParameterInput{Name: &name, WithDecryption: &decrypt})
	if err != nil {
		return nil, res.GoneIf(err, notFound)
	}
	return out.Parameter, nil
}

func parameterSource() *res.Type {
	return &res.Type{
		Name: "aws_ssm_parameter", Data: true, Summary: "The value of a parameter: the account's, a shared one or a public one.",
		Fields: res.Fields{
			"arn":             res.String().Output(),
			"insecure_value":  res.String().Output().Exact().Manual().Noted("The value, unless the type is SecureString."),
			"name":            res.String().Required().Noted("A name or an ARN, perhaps followed by a colon and a version or a label."),
			"type":            res.String().Output(),
			"value":           res.String().Output().Sensitive(),
			"version":         res.Float().Output(),
			"with_decryption": res.Bool().Default(true).Manual(),
		},
		Read: func(o *res.Object) error {
			p, err := get(o, o.Str("name"), o.Bool("with_decryption"))
			if err != nil {
				return err
			}
			o.Take(p)
			if o.SetID(o.Str("name")); o.Str("type") != secure {
				o.Set("insecure_value", p.Value)
			}
			return nil
		},
		Permissions: []string{"ssm:GetParameter"},
	}
}

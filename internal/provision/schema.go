package provision

import (
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/schema"
)

var (
	optionalString  = &schema.Attribute{Type: cty.String, Optional: true}
	optionalStrings = &schema.Attribute{Type: cty.List(cty.String), Optional: true}
	optionalNumber  = &schema.Attribute{Type: cty.Number, Optional: true}
	optionalBool    = &schema.Attribute{Type: cty.Bool, Optional: true}
	requiredString  = &schema.Attribute{Type: cty.String, Required: true}
)

var schemas = map[string]*schema.Block{
	localExec: {Attributes: map[string]*schema.Attribute{
		"command":     requiredString,
		"interpreter": optionalStrings,
		"working_dir": optionalString,
		"environment": {Type: cty.Map(cty.String), Optional: true},
		"quiet":       optionalBool,
	}},
	remoteExec: {Attributes: map[string]*schema.Attribute{
		"inline":  optionalStrings,
		"script":  optionalString,
		"scripts": optionalStrings,
	}},
	file: {Attributes: map[string]*schema.Attribute{
		"source":      optionalString,
		"content":     optionalString,
		"destination": requiredString,
	}},
}

// Schema describes the arguments of a provisioner. It is nil for an unknown type.
func Schema(typeName string) *schema.Block { return schemas[typeName] }

// ConnectionSchema describes a connection block. Nothing in it is required,
// since a provisioner's block adds to its resource's; Run checks the result.
var ConnectionSchema = &schema.Block{Attributes: map[string]*schema.Attribute{
	"type":            optionalString,
	"host":            optionalString,
	"port":            optionalNumber,
	"user":            optionalString,
	"password":        optionalString,
	"timeout":         optionalString,
	"script_path":     optionalString,
	"target_platform": optionalString,
	"private_key":     optionalString,
	"certificate":     optionalString,
	"host_key":        optionalString,
	"agent":           optionalBool,
	"agent_identity":  optionalString,

	"bastion_host":        optionalString,
	"bastion_host_key":    optionalString,
	"bastion_port":        optionalNumber,
	"bastion_user":        optionalString,
	"bastion_password":    optionalString,
	"bastion_private_key": optionalString,
	"bastion_certificate": optionalString,

	"proxy_scheme":        optionalString,
	"proxy_host":          optionalString,
	"proxy_port":          optionalNumber,
	"proxy_user_name":     optionalString,
	"proxy_user_password": optionalString,

	// These belong to WinRM. They are known so that it is the type that gets refused.
	"https":    optionalBool,
	"insecure": optionalBool,
	"use_ntlm": optionalBool,
	"cacert":   optionalString,
}}

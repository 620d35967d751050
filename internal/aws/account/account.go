// Package account declares the data sources that say who and where the provider is.
package account

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sts"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the data sources.
func Types() []*res.Type { return []*res.Type{callerIdentity(), partition(), region()} }

func callerIdentity() *res.Type {
	return &res.Type{
		Name: "aws_caller_identity", Data: true, Global: true, Summary: "The account and the principal of the provider's credentials.",
		Fields: res.Fields{
			"account_id": res.String().Output().As("Account"),
			"arn":        res.String().Output(),
			"user_id":    res.String().Output(),
		},
		Read: func(o *res.Object) (err error) {
			// The provider asked when it was configured, unless told not to.
			caller := &sts.GetCallerIdentityOutput{Account: &o.Account.ID, Arn: &o.CallerARN, UserId: &o.UserID}
			if o.CallerARN == "" {
				if caller, err = conn.STS(o.Region).GetCallerIdentity(o.Ctx, &sts.GetCallerIdentityInput{}); err != nil {
					return err
				}
			}
			o.Take(caller)
			o.SetID(o.Str("account_id"))
			return nil
		},
	}
}

func partition() *res.Type {
	return &res.Type{
		Name: "aws_partition", Data: true, Global: true, Summary: "The partition of the provider's region.",
		Fields: res.Fields{
			"partition":          res.String().Output(),
			"dns_suffix":         res.String().Output(),
			"reverse_dns_prefix": res.String().Output(),
		},
		Read: func(o *res.Object) error {
			labels := strings.Split(o.DNSSuffix, ".")
			slices.Reverse(labels)
			o.SetID(o.Partition)
			o.Set("partition", o.Partition)
			o.Set("dns_suffix", o.DNSSuffix)
			o.Set("reverse_dns_prefix", strings.Join(labels, "."))
			return nil
		},
	}
}

package route53

import (
	"context"

	r53 "github.com/aws/aws-sdk-go-v2/service/route53"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func delegationSet() *res.Type {
	return &res.Type{
		Name: "aws_route53_delegation_set", Global: true, ImportID: "N0123456789ABCDEFGHIJ",
		Summary: "Four name servers that several public zones can share.",
		Fields: res.Fields{
			"reference_name": res.String().Replaces().Unread().Length(0, 128),
			"arn":            res.String().Output(),
			"name_servers":   res.StringList().Output(),
		},
		Create: createDelegationSet, Read: readDelegationSet, Delete: deleteDelegationSet,
		Permissions: []string{
			"route53:CreateReusableDelegationSet", "route53:GetReusableDelegationSet",
			"route53:ListReusableDelegationSets", "route53:DeleteReusableDelegationSet",
		},
		Unsent: map[string]string{"CreateReusableDelegationSet.HostedZoneId": res.NoArgument},
	}
}

func createDelegationSet(o *res.Object) error {
	reference := res.UniqueName(o.Str("reference_name") + "-")
	find := func() (string, error) { return findDelegationSet(o, reference) }
	id, err := o.CreateOrFind(find, func(ctx context.Context) (string, error) {
		out, err := conn.Route53(o.Region).CreateReusableDelegationSet(ctx, &r53.CreateReusableDelegationSetInput{CallerReference: &reference})
		if err != nil {
			return "", err
		}
		return *out.DelegationSet.Id, nil
	})
	o.SetID(res.LastPart(id))
	return err
}

func findDelegationSet(o *res.Object, reference string) (string, error) {
	for in := (r53.ListReusableDelegationSetsInput{}); ; {
		out, err := conn.Route53(o.Region).ListReusableDelegationSets(o.Ctx, &in)
		if err != nil {
			return "", err
		}
		for _, set := range out.DelegationSets {
			if set.CallerReference != nil && *set.CallerReference == reference {
				return *set.Id, nil
			}
		}
		if in.Marker = out.NextMarker; in.Marker == nil {
			return "", res.ErrGone
		}
	}
}

func readDelegationSet(o *res.Object) error {
	out, err := conn.Route53(o.Region).GetReusableDelegationSet(o.Ctx, &r53.GetReusableDelegationSetInput{Id: o.Ptr("id")})
	if err != nil {
		return res.GoneIf(err, "NoSuchDelegationSet")
	}
	o.Take(out.DelegationSet)
	o.Set("arn", "arn:"+o.Partition+":route53:::delegationset/"+o.ID())
	return nil
}

func deleteDelegationSet(o *res.Object) error {
	_, err := conn.Route53(o.Region).DeleteReusableDelegationSet(o.Ctx, &r53.DeleteReusableDelegationSetInput{Id: o.Ptr("id")})
	return res.GoneIf(err, "NoSuchDelegationSet")
}

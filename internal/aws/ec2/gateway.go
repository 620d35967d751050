package ec2

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const noGateway = "InvalidInternetGatewayID.NotFound"

func listGateways(o *res.Object, filters ...types.Filter) ([]types.InternetGateway, error) {
	return res.Pages(func(token *string) ([]types.InternetGateway, *string, error) {
		out, err := conn.EC2(o.Region).DescribeInternetGateways(o.Ctx, &ec2.DescribeInternetGatewaysInput{Filters: filters, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.InternetGateways, out.NextToken, nil
	})
}

var gateways = res.Batch[types.InternetGateway]{Size: batchSize, Fetch: func(o *res.Object, _ string, ids []string) (map[string]types.InternetGateway, error) {
	found, err := listGateways(o, is("internet-gateway-id", ids...))
	return res.Index(found, func(g types.InternetGateway) *string { return g.InternetGatewayId }), err
}}

func internetGateway() *res.Type {
	return &res.Type{
		Name: "aws_internet_gateway", Summary: "An internet gateway, and its attachment to a VPC.", ImportID: "igw-0123456789abcdef0",
		Fields: res.Fields{"arn": res.String().Output(), "owner_id": res.String().Output(), "vpc_id": res.String().OrComputed()},
		Tags:   tagging(), Identity: res.IdentifiedBy("id"),
		Timeouts: res.Timeouts{Create: 20 * time.Minute, Update: 20 * time.Minute, Delete: 20 * time.Minute},
		Create:   createGateway, Read: readGateway,
		Update: func(o *res.Object) error {
			if err := detachGateway(o); err != nil {
				return err
			}
			return attachGateway(o)
		},
		Delete: func(o *res.Object) error {
			if err := detachGateway(o); err != nil {
				return res.GoneIf(err, noGateway)
			}
			return remove(o, func() error {
				return res.Err(conn.EC2(o.Region).DeleteInternetGateway(o.Ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: new(o.ID())}))
			}, noGateway)
		},
		Permissions: []string{
			"ec2:CreateInternetGateway", "ec2:DescribeInternetGateways", "ec2:AttachInternetGateway", "ec2:DetachInternetGateway",
			"ec2:DeleteInternetGateway", "ec2:CreateTags", "ec2:DeleteTags",
		},
		Unsent: unsent(map[string]string{}),
	}
}

func createGateway(o *res.Object) error {
	unattached := func() ([]string, error) {
		found, err := listGateways(o, byName(o)...)
		found = slices.DeleteFunc(found, func(g types.InternetGateway) bool { return len(g.Attachments) > 0 || !hasPlannedTags(o, g.Tags) })
		return res.Map(found, func(g types.InternetGateway) string { return aws.ToString(g.InternetGatewayId) }), err
	}
	id, err := o.CreateAmong(fmt.Sprint("internet gateway ", o.Tags()), unattached, func(ctx context.Context) (string, error) {
		out, err := conn.EC2(o.Region).CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{TagSpecifications: tagsOnCreate(o, types.ResourceTypeInternetGateway)})
		if err != nil {
			return "", err
		}
		return aws.ToString(out.InternetGateway.InternetGatewayId), nil
	})
	if err != nil {
		return err
	}
	o.SetID(id)
	return attachGateway(o)
}

// attachedTo is the gateway's VPC, or "".
func attachedTo(g types.InternetGateway) string {
	return cmp.Or(res.Map(g.Attachments, func(a types.InternetGatewayAttachment) string { return aws.ToString(a.VpcId) })...)
}

func readGateway(o *res.Object) error {
	g, err := gateways.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	o.Take(g)
	o.Set("vpc_id", attachedTo(g))
	o.Set("arn", arnOf(o, g.OwnerId, "internet-gateway/"+o.ID()))
	return nil
}

func attachGateway(o *res.Object) error {
	if !o.Has("vpc_id") {
		return nil
	}
	err := afterCreate(o, func() error {
		return res.Err(conn.EC2(o.Region).AttachInternetGateway(o.Ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: new(o.ID()), VpcId: o.Ptr("vpc_id")}))
	}, noGateway)
	if err != nil && !conn.Is(err, "Resource.AlreadyAssociated") { // as after a lost reply
		return err
	}
	return o.WaitUpTo(res.Propagation, "the gateway to be attached", func() (bool, error) {
		g, unread := gateways.Get(o, "", o.ID())
		switch vpc := attachedTo(g); {
		case res.IsGone(unread) || vpc == "" && unread == nil:
			return false, nil
		case unread != nil || vpc == o.Str("vpc_id"):
			return true, unread
		}
		return false, err
	})
}

// detachGateway waits for the VPC's public addresses to go, as those of a deleted load balancer do.
func detachGateway(o *res.Object) error {
	if !o.Old.Has("vpc_id") {
		return nil
	}
	err := o.Retry(0, res.Codes("DependencyViolation"), func() error {
		return res.Err(conn.EC2(o.Region).DetachInternetGateway(o.Ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: new(o.ID()), VpcId: o.Old.Ptr("vpc_id")}))
	})
	return res.Unless(err, "Gateway.NotAttached", "InvalidVpcID.NotFound")
}

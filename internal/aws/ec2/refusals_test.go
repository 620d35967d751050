package ec2_test

import (
	"fmt"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"

	"plumb/internal/sandbox"
	"plumb/internal/sandbox/sandboxtest"
)

// EC2's list of errors has a second code for each of these, which the sandbox never gives.
func TestDeleteKnowsBothCodesOfAMissingObject(t *testing.T) {
	inAccount(t, func(a *account) {
		subnet := a.create("aws_subnet", args{"vpc_id": a.create("aws_vpc", args{"cidr_block": "10.0.0.0/16"}).id(), "cidr_block": "10.0.0.0/24"})
		for code, made := range map[string]object{
			"InvalidSubnetId.NotFound":     subnet,
			"InvalidAddressID.NotFound":    a.create("aws_eip", args{}),
			"InvalidNatGatewayID.NotFound": a.create("aws_nat_gateway", args{"subnet_id": subnet.id(), "connectivity_type": "private"}),
		} {
			for refusal, gone := range map[string]bool{code: true, "InvalidGatewayID.NotFound": false} {
				a.refusal = refusal
				if left, err := a.apply(made, nil); left.Value.IsNull() != gone || (err == nil) != gone {
					a.Errorf("%s after %s: gone is %t, with the error %v", made.typeName, refusal, left.Value.IsNull(), err)
				}
			}
		}
	})
}

func TestTaggingWaitsForAnotherTagger(t *testing.T) {
	inAccount(t, func(a *account) {
		address := a.create("aws_eip", args{})
		for _, tags := range []map[string]string{{"k": "v"}, {}} {
			a.refusal = "ConcurrentTagAccess"
			address = sandboxtest.Must(a.apply(address, args{"tags": tags}))
			if n := len(sandboxtest.Must(a.outside.DescribeTags(a.Context(), nil)).Tags); n != len(tags) {
				a.Errorf("there are %d tags, want %v", n, tags)
			}
		}
	})
}

func TestTenancyChangeSurvivesALostReply(t *testing.T) {
	inAccount(t, func(a *account) {
		vpc := a.create("aws_vpc", args{"cidr_block": "10.0.0.0/16", "instance_tenancy": "dedicated"})
		a.Inject(sandbox.Faults{DropReply: 1, Limit: 1, Only: []string{"ec2:ModifyVpcTenancy"}})
		if _, err := a.apply(vpc, args{"cidr_block": "10.0.0.0/16"}); err != nil || a.Calls()["ec2:ModifyVpcTenancy"] != 2 {
			a.Errorf("got the error %v after these calls: %v", err, a.Calls())
		}
	})
}

func TestMissingPeerDoesNotPassForTheRuleBeingGone(t *testing.T) {
	inAccount(t, func(a *account) {
		group, peer := a.group("g", nil), a.group("peer", args{"revoke_rules_on_delete": "true"})
		rule := a.create("aws_security_group_rule", web(args{
			"security_group_id": group.id(), "type": "ingress", "source_security_group_id": peer.id(), "prefix_list_ids": []string{"pl-01234567"},
		}))
		sandboxtest.Must(a.apply(peer, nil))
		sandboxtest.Must(a.apply(rule, nil))
		if left := a.refresh(group).Value.GetAttr("ingress"); left.LengthInt() > 0 {
			a.Errorf("the group still allows %#v", left)
		}
	})
}

func TestGroupNameIsStoredWithoutTrailingSpaces(t *testing.T) {
	inAccount(t, func(a *account) {
		a.Inject(sandbox.Faults{DropReply: 1, Limit: 1, Only: []string{"ec2:CreateSecurityGroup"}})
		group := a.group("web ", args{"vpc_id": a.create("aws_vpc", args{"cidr_block": "10.0.0.0/16"}).id()})
		if name := a.refresh(group).Value.GetAttr("name").AsString(); name != "web " {
			a.Errorf("the name reads as %q, which would replace the group", name)
		}
	})
}

func TestNameTooLongForAFilterIsStillFound(t *testing.T) {
	inAccount(t, func(a *account) {
		a.Inject(sandbox.Faults{DropReply: 1, Limit: 1, Only: []string{"ec2:AllocateAddress"}})
		made := a.create("aws_eip", args{"tags": map[string]string{"Name": strings.Repeat("*é", 128)}})
		if all := sandboxtest.Must(a.outside.DescribeAddresses(a.Context(), &sdk.DescribeAddressesInput{})).Addresses; len(all) != 1 || *all[0].AllocationId != made.id() {
			a.Errorf("there are %d addresses, want only %s", len(all), made.id())
		}
	})
}

func TestRegionWithoutADefaultVPC(t *testing.T) {
	inAccount(t, func(a *account) {
		a.refusal = "VPCIdNotSpecified"
		if _, err := a.apply(object{typeName: "aws_default_security_group"}, args{}); !strings.Contains(fmt.Sprint(err), "no default VPC. Set vpc_id") {
			a.Errorf("the create gave %v", err)
		}
	})
}

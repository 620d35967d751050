package ec2

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const noAddress = "InvalidAllocationID.NotFound"

// listAddresses has no pages.
func listAddresses(o *res.Object, filters ...types.Filter) ([]types.Address, error) {
	out, err := conn.EC2(o.Region).DescribeAddresses(o.Ctx, &ec2.DescribeAddressesInput{Filters: filters})
	if err != nil {
		return nil, err
	}
	return out.Addresses, nil
}

var (
	addresses = res.Batch[types.Address]{Size: batchSize, Fetch: func(o *res.Object, _ string, ids []string) (map[string]types.Address, error) {
		found, err := listAddresses(o, is("allocation-id", ids...))
		return res.Index(found, func(a types.Address) *string { return a.AllocationId }), err
	}}
	// An address with no reverse record reads as gone.
	reverseRecords = res.Batch[types.AddressAttribute]{Size: 100, NotFound: []string{noAddress}, Fetch: func(o *res.Object, _ string, ids []string) (map[string]types.AddressAttribute, error) {
		found, err := res.Pages(func(token *string) ([]types.AddressAttribute, *string, error) {
			out, err := conn.EC2(o.Region).DescribeAddressesAttribute(o.Ctx, &ec2.DescribeAddressesAttributeInput{AllocationIds: ids, Attribute: types.AddressAttributeNameDomainName, NextToken: token})
			if err != nil {
				return nil, nil, err
			}
			return out.Addresses, out.NextToken, nil
		})
		return res.Index(found, func(a types.AddressAttribute) *string { return a.AllocationId }), err
	}}
)

func addressTargets() []string {
	return []string{"instance", "network_interface", "associate_with_private_ip"}
}

func elasticIP() *res.Type {
	fields := res.Fields{
		"address":                   res.String().Replaces().Unread(),
		"domain":                    res.Choice[types.DomainType]().OrComputed().Replaces(),
		"ipam_pool_id":              res.String().OrComputed().Replaces(),
		"network_border_group":      res.String().OrComputed().Replaces(),
		"public_ipv4_pool":          res.String().OrComputed().Replaces(),
		"customer_owned_ipv4_pool":  res.String().Noted("Can only change when the address is replaced."),
		"instance":                  res.String().OrComputed().As("InstanceId"),
		"network_interface":         res.String().OrComputed().As("NetworkInterfaceId"),
		"associate_with_private_ip": res.String().Manual(),
		"private_ip":                res.String().Output().As("PrivateIpAddress"),
	}
	for _, name := range []string{"allocation_id", "arn", "association_id", "carrier_ip", "customer_owned_ip", "private_dns", "ptr_record", "public_dns", "public_ip"} {
		fields[name] = res.String().Output()
	}
	return &res.Type{
		Name: "aws_eip", Summary: "An Elastic IP address, and its association with an instance or a network interface.", ImportID: "eipalloc-0123456789abcdef0",
		Fields: fields, Tags: tagging(), Identity: res.IdentifiedBy("id"),
		Timeouts: res.Timeouts{Read: 15 * time.Minute, Update: 5 * time.Minute, Delete: 3 * time.Minute},
		Plan:     planAddress, Create: createAddress, Read: readAddress, Update: associateAddress, Delete: deleteAddress,
		Permissions: []string{
			"ec2:AllocateAddress", "ec2:DescribeAddresses", "ec2:DescribeAddressesAttribute", "ec2:AssociateAddress", "ec2:DisassociateAddress",
			"ec2:ReleaseAddress", "ec2:CreateTags", "ec2:DeleteTags",
		},
		Unsent: unsent(map[string]string{
			"*.PublicIp":                          "Deprecated: an address is named by its id.",
			"AssociateAddress.AllowReassociation": "An address moves unless this is false.",
		}),
	}
}

func planAddress(p *res.Planning) error {
	const pool = "customer_owned_ipv4_pool"
	if !p.New() && p.Known(pool) && p.Changed(pool) && !p.Changed("address", "domain", "ipam_pool_id", "network_border_group", "public_ipv4_pool", "region") {
		return res.Invalid(pool, "EC2 cannot move an address to another pool. Keep %s as it was, or destroy the address first.", pool)
	}
	if p.Changed(addressTargets()...) {
		p.Unknown("association_id", "private_ip", "private_dns")
		for _, name := range []string{"instance", "network_interface"} {
			if !p.Config.Has(name) {
				p.Unknown(name)
			}
		}
	}
	return nil
}

func createAddress(o *res.Object) error {
	in := ec2.AllocateAddressInput{TagSpecifications: tagsOnCreate(o, types.ResourceTypeElasticIp)}
	o.Fill(&in)
	unused := func() ([]string, error) {
		found, err := listAddresses(o, byName(o)...)
		found = slices.DeleteFunc(found, func(a types.Address) bool { return a.AssociationId != nil || !hasPlannedTags(o, a.Tags) })
		return res.Map(found, func(a types.Address) string { return aws.ToString(a.AllocationId) }), err
	}
	id, err := o.CreateAmong(fmt.Sprint("address ", o.Tags()), unused, func(ctx context.Context) (string, error) {
		out, err := conn.EC2(o.Region).AllocateAddress(ctx, &in)
		return aws.ToString(cmp.Or(out, &ec2.AllocateAddressOutput{}).AllocationId), err
	})
	if err != nil {
		return err
	}
	o.SetID(id)
	return associateAddress(o)
}

// associateAddress moves the address without first dissociating it, so that it is never out of use. Where no target
// is written, an association is somebody else's, such as a NAT gateway's.
func associateAddress(o *res.Object) error {
	in := ec2.AssociateAddressInput{AllocationId: new(o.ID()), PrivateIpAddress: o.Ptr("associate_with_private_ip")}
	if in.NetworkInterfaceId = o.Ptr("network_interface"); in.NetworkInterfaceId == nil {
		in.InstanceId = o.Ptr("instance") // the API refuses both
	}
	if in.NetworkInterfaceId == nil && in.InstanceId == nil {
		return nil
	}
	var id string
	err := afterCreate(o, func() error {
		out, err := conn.EC2(o.Region).AssociateAddress(o.Ctx, &in)
		id = aws.ToString(cmp.Or(out, &ec2.AssociateAddressOutput{}).AssociationId)
		return err
	}, noAddress)
	if err != nil {
		return err
	}
	return o.WaitUpTo(res.Propagation, "the association", func() (bool, error) {
		a, err := addresses.Get(o, "", o.ID())
		return aws.ToString(a.AssociationId) == id, res.SkipGone(err)
	})
}

func readAddress(o *res.Object) error {
	a, err := addresses.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	record, err := reverseRecords.Get(o, "", o.ID())
	if err = res.Unless(res.SkipGone(err), "InvalidAction"); err != nil { // not every partition has the call
		return err
	}
	o.Take(a)
	o.Set("ptr_record", record.PtrRecord)
	o.Set("arn", arnOf(o, &o.Account.ID, "elastic-ip/"+o.ID()))
	// A pool of IPAM's is reported as the public pool.
	if pool := aws.ToString(a.PublicIpv4Pool); strings.HasPrefix(pool, "ipam-pool-") {
		o.Set("ipam_pool_id", pool)
	}
	if o.Has("associate_with_private_ip") && a.PrivateIpAddress != nil {
		o.Set("associate_with_private_ip", a.PrivateIpAddress)
	}
	public, private := o.Region.Name+".compute", o.Region.Name+".compute"
	if o.Region.Name == "us-east-1" {
		public, private = "compute-1", "ec2"
	}
	o.Set("public_dns", hostName("ec2-", a.PublicIp, public+"."+o.DNSSuffix))
	o.Set("private_dns", hostName("ip-", a.PrivateIpAddress, private+".internal"))
	return nil
}

func hostName(prefix string, ip *string, domain string) string {
	if aws.ToString(ip) == "" {
		return ""
	}
	return prefix + strings.ReplaceAll(*ip, ".", "-") + "." + domain
}

// deleteAddress ends only the association that is in the state.
func deleteAddress(o *res.Object) error {
	if o.Has("association_id") {
		_, err := conn.EC2(o.Region).DisassociateAddress(o.Ctx, &ec2.DisassociateAddressInput{AssociationId: o.Ptr("association_id")})
		if err = res.Unless(err, noAssociation); err != nil {
			return err
		}
	}
	return res.GoneIf(o.Retry(0, res.Codes("InvalidIPAddress.InUse"), func() error {
		return res.Err(conn.EC2(o.Region).ReleaseAddress(o.Ctx, &ec2.ReleaseAddressInput{AllocationId: new(o.ID()), NetworkBorderGroup: o.Ptr("network_border_group")}))
	}), noAddress, "InvalidAddressID.NotFound")
}

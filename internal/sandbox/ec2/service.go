// Package ec2 is the sandbox's Amazon EC2: networks and all that is in them, launch templates and images.
//
// Each kind of object is declared once as a [kind], which gives it ids, tags, filters and paging. Other services
// hold on to a subnet or a security group through a network interface, as they do on AWS: see [Attach].
package ec2

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/schemas"

	"plumb/internal/sandbox/api"
)

// Service returns the API.
func Service() api.Service {
	const (
		listing     = " Filters MaxResults NextToken"
		vpcRange    = " CidrBlock Ipv4IpamPoolId Ipv4NetmaskLength AmazonProvidedIpv6CidrBlock Ipv6CidrBlockNetworkBorderGroup" + ipv6Range
		aclEntry    = "NetworkAclId! Egress! RuleNumber! RuleAction! Protocol! CidrBlock Ipv6CidrBlock IcmpTypeCode PortRange"
		permissions = " IpPermissions IpProtocol FromPort ToPort CidrIp"
	)
	return api.Service{
		Name: "ec2", Schema: schemas.AmazonEC2, Protocol: api.EC2Query,
		Invalid: invalidValue, Missing: "MissingParameter", BadToken: "InvalidPaginationToken", Seed: seed,
		Ops: []api.Operation{
			api.Op(describeAvailabilityZones, "AllAvailabilityZones Filters ZoneIds ZoneNames"),

			api.Op(createTags, "Resources! Tags!"),
			api.Op(deleteTags, "Resources! Tags"),
			api.Op(describeTags, listing),

			api.Op(createVpc, "InstanceTenancy TagSpecifications"+vpcRange),
			api.Op(describeVpcs, "VpcIds"+listing),
			api.Op(describeVpcAttribute, "VpcId! Attribute!"),
			api.Op(modifyVpcAttribute, "VpcId! EnableDnsHostnames EnableDnsSupport EnableNetworkAddressUsageMetrics"),
			api.Op(modifyVpcTenancy, "VpcId! InstanceTenancy!"),
			api.Op(associateVpcCidrBlock, "VpcId!"+vpcRange),
			api.Op(disassociateVpcCidrBlock, "AssociationId!"),
			api.Op(deleteVpc, "VpcId!"),
			api.Op(getIpamPoolAllocations, "IpamPoolId! IpamPoolAllocationId MaxResults NextToken"),

			api.Op(createNetworkACL, "VpcId! ClientToken TagSpecifications"),
			api.Op(describeNetworkAcls, "NetworkAclIds"+listing),
			api.Op(deleteNetworkACL, "NetworkAclId!"),
			api.Op(replaceNetworkACLAssociation, "NetworkAclId! AssociationId!"),
			api.Op(createNetworkACLEntry, aclEntry),
			api.Op(replaceNetworkACLEntry, aclEntry),
			api.Op(deleteNetworkACLEntry, "NetworkAclId! Egress! RuleNumber!"),

			api.Op(createRouteTable, "VpcId! ClientToken TagSpecifications"),
			api.Op(describeRouteTables, "RouteTableIds"+listing),
			api.Op(deleteRouteTable, "RouteTableId!"),
			api.Op(associateRouteTable, "RouteTableId! GatewayId SubnetId"),
			api.Op(replaceRouteTableAssociation, "RouteTableId! AssociationId!"),
			api.Op(disassociateRouteTable, "AssociationId!"),
			api.Op(enableVgwRoutePropagation, "RouteTableId! GatewayId!"),
			api.Op(disableVgwRoutePropagation, "RouteTableId! GatewayId!"),
			api.Op(createRoute, routeDestinations+routeTargets),
			api.Op(replaceRoute, routeDestinations+routeTargets+" LocalTarget"),
			api.Op(deleteRoute, routeDestinations),

			api.Op(createInternetGateway, "TagSpecifications"),
			api.Op(describeInternetGateways, "InternetGatewayIds"+listing),
			api.Op(attachInternetGateway, "InternetGatewayId! VpcId!"),
			api.Op(detachInternetGateway, "InternetGatewayId! VpcId!"),
			api.Op(deleteInternetGateway, "InternetGatewayId!"),

			api.Op(allocateAddress, "Address CustomerOwnedIpv4Pool Domain IpamPoolId NetworkBorderGroup PublicIpv4Pool TagSpecifications"),
			api.Op(describeAddresses, "AllocationIds Filters PublicIps"),
			api.Op(describeAddressesAttribute, "AllocationIds Attribute MaxResults NextToken"),
			api.Op(associateAddress, "AllocationId! AllowReassociation InstanceId NetworkInterfaceId PrivateIpAddress"),
			api.Op(disassociateAddress, "AssociationId!"),
			api.Op(releaseAddress, "AllocationId! NetworkBorderGroup"),

			api.Op(createNatGateway, natMembers),
			api.Op(describeNatGateways, "NatGatewayIds Filter MaxResults NextToken"),
			api.Op(deleteNatGateway, "NatGatewayId!"),
			api.Op(associateNatGatewayAddress, "NatGatewayId! AllocationIds! AvailabilityZone AvailabilityZoneId PrivateIpAddresses"),
			api.Op(disassociateNatGatewayAddress, "NatGatewayId! AssociationIds! MaxDrainDurationSeconds"),
			api.Op(assignPrivateNatGatewayAddress, "NatGatewayId! PrivateIpAddressCount PrivateIpAddresses"),
			api.Op(unassignPrivateNatGatewayAddress, "NatGatewayId! PrivateIpAddresses! MaxDrainDurationSeconds"),

			api.Op(createSubnet, "VpcId! AvailabilityZone AvailabilityZoneId CidrBlock Ipv4IpamPoolId Ipv4NetmaskLength "+
				"Ipv6Native OutpostArn TagSpecifications"+ipv6Range),
			api.Op(describeSubnets, "SubnetIds"+listing),
			api.Op(modifySubnetAttribute, "SubnetId! AssignIpv6AddressOnCreation CustomerOwnedIpv4Pool MapCustomerOwnedIpOnLaunch "+
				"DisableLniAtDeviceIndex EnableLniAtDeviceIndex EnableDns64 MapPublicIpOnLaunch PrivateDnsHostnameTypeOnLaunch "+
				"EnableResourceNameDnsAAAARecordOnLaunch EnableResourceNameDnsARecordOnLaunch"),
			api.Op(associateSubnetCidrBlock, "SubnetId!"+ipv6Range),
			api.Op(disassociateSubnetCidrBlock, "AssociationId!"),
			api.Op(deleteSubnet, "SubnetId!"),

			api.Op(createSecurityGroup, "GroupName! Description! VpcId TagSpecifications"),
			api.Op(describeSecurityGroups, "GroupIds GroupNames"+listing),
			api.Op(deleteSecurityGroup, "GroupId GroupName"),
			api.Op(authorizeIngress, "GroupId GroupName TagSpecifications"+permissions),
			api.Op(authorizeEgress, "GroupId! IpPermissions! TagSpecifications"),
			api.Op(revokeIngress, "GroupId GroupName SecurityGroupRuleIds"+permissions),
			api.Op(revokeEgress, "GroupId! IpPermissions SecurityGroupRuleIds"),
			api.Op(describeSecurityGroupRules, "SecurityGroupRuleIds"+listing),
			api.Op(modifySecurityGroupRules, "GroupId! SecurityGroupRules!"),
			api.Op(updateIngressDescriptions, "GroupId GroupName IpPermissions SecurityGroupRuleDescriptions"),
			api.Op(updateEgressDescriptions, "GroupId GroupName IpPermissions SecurityGroupRuleDescriptions"),

			api.Op(createNetworkInterface, "SubnetId! ClientToken Description Groups PrivateIpAddress TagSpecifications"),
			api.Op(describeNetworkInterfaces, "NetworkInterfaceIds"+listing),
			api.Op(deleteNetworkInterface, "NetworkInterfaceId!"),

			api.Op(createLaunchTemplate, "LaunchTemplateName! LaunchTemplateData ClientToken VersionDescription TagSpecifications"),
			api.Op(createLaunchTemplateVersion, "LaunchTemplateId LaunchTemplateName LaunchTemplateData ClientToken VersionDescription"),
			api.Op(modifyLaunchTemplate, "LaunchTemplateId LaunchTemplateName ClientToken DefaultVersion"),
			api.Op(deleteLaunchTemplate, "LaunchTemplateId LaunchTemplateName"),
			api.Op(describeLaunchTemplates, "LaunchTemplateIds LaunchTemplateNames"+listing),
			api.Op(describeLaunchTemplateVersions, "LaunchTemplateId LaunchTemplateName Versions MaxResults NextToken"),
			api.Op(describeInstanceTypes, "InstanceTypes!"),
			api.Op(describeImages, "ImageIds Owners ExecutableUsers IncludeDeprecated IncludeDisabled"+listing),
		},
	}
}

const ipv6Range = " Ipv6CidrBlock Ipv6IpamPoolId Ipv6NetmaskLength"

// The error codes that are not particular to one kind.
const (
	invalidValue       = "InvalidParameterValue"
	invalidCombination = "InvalidParameterCombination"
	notPermitted       = "OperationNotPermitted"
	subnetFull         = "InsufficientFreeAddressesInSubnet"
)

func inUse(id string) error {
	return api.Errorf("DependencyViolation", "The resource '%s' has dependencies and cannot be deleted.", id)
}

func once[Out any](c *api.Call, token *string, create func() (*Out, error)) (*Out, error) {
	return api.Once(c, token, api.Errorf("IdempotentParameterMismatch", "The client token was used with other parameters."), create)
}

// given counts the members that a request has.
func given(members ...*string) int {
	return len(slices.DeleteFunc(members, func(s *string) bool { return s == nil }))
}

// must ends a call that the sandbox made to itself and cannot fail. The client sees a server error.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

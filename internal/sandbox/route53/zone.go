package route53

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	r53 "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/ec2"
)

type zone struct {
	Zone       types.HostedZone
	Delegation *types.DelegationSet // nil in a private zone
	VPCs       []types.VPC
	Tags       api.Tags
}

var zones = api.Table[zone]{Name: "route53/zone", Global: true, Index: func(z *zone) []string {
	terms := []string{"reference=" + *z.Zone.CallerReference}
	if z.Delegation != nil && z.Delegation.Id != nil {
		terms = append(terms, *z.Delegation.Id)
	}
	for _, vpc := range z.VPCs {
		terms = append(terms, *vpc.VPCId+" "+*z.Zone.Name)
	}
	return terms
}}

func (z *zone) id() string       { return plainID(z.Zone.Id) }
func (z *zone) save(c *api.Call) { zones.Put(c, z.id(), z) }

func findZone(c *api.Call, id *string) (*zone, error) {
	if z := zones.Get(c, plainID(id)); z != nil {
		return z, nil
	}
	return nil, api.Fail[types.NoSuchHostedZone]("No hosted zone found with ID: %s", plainID(id))
}

// findOwnZone is findZone for a call that may not touch the zone of another service.
func findOwnZone(c *api.Call, id *string) (*zone, error) {
	z, err := findZone(c, id)
	if err == nil && z.Zone.LinkedService != nil {
		return nil, api.Errorf("AccessDenied", "The hosted zone can only be changed through %s.", *z.Zone.LinkedService.ServicePrincipal)
	}
	return z, err
}

// AddLinkedZone makes the zone of another service's object, private to vpc unless that is nil, and returns its id.
func AddLinkedZone(c *api.Call, name string, vpc *string, by types.LinkedService) (string, error) {
	in := &r53.CreateHostedZoneInput{Name: &name, CallerReference: new(c.UUID())}
	if vpc != nil {
		in.VPC = &types.VPC{VPCId: vpc, VPCRegion: types.VPCRegion(c.Region)}
	}
	z, err := newZone(c, in)
	if err != nil {
		return "", err
	}
	z.Zone.LinkedService = &by
	z.save(c)
	return z.id(), nil
}

// RemoveZone deletes a zone and its records.
func RemoveZone(c *api.Call, id string) {
	for _, key := range records.Keys(c, id+" ") {
		records.Delete(c, key)
	}
	zones.Delete(c, id)
}

func createHostedZone(c *api.Call, in *r53.CreateHostedZoneInput) (*r53.CreateHostedZoneOutput, error) {
	z, err := newZone(c, in)
	if err != nil {
		return nil, err
	}
	z.save(c)
	return &r53.CreateHostedZoneOutput{HostedZone: &z.Zone, DelegationSet: z.Delegation, VPC: in.VPC, ChangeInfo: changed(c), Location: location(z.Zone.Id)}, nil
}

func newZone(c *api.Call, in *r53.CreateHostedZoneInput) (*zone, error) {
	config := cmp.Or(in.HostedZoneConfig, &types.HostedZoneConfig{})
	err := cmp.Or(c.Text("CallerReference", in.CallerReference, 1, 128, "*"), c.Text("Comment", config.Comment, 0, 256, "*"),
		c.Refuse("HostedZoneConfig.HostedZoneTier"))
	if err != nil {
		return nil, err
	}
	name, err := storedName(*in.Name)
	switch {
	case err != nil:
		return nil, api.Fail[types.InvalidDomainName]("%v", err)
	case in.VPC == nil && strings.Count(name, ".") == 1:
		return nil, api.Fail[types.InvalidDomainName]("A public hosted zone cannot be a top-level domain.")
	case zones.First(c, "reference="+*in.CallerReference) != nil:
		return nil, api.Fail[types.HostedZoneAlreadyExists]("A hosted zone was already made with this caller reference.")
	case in.VPC == nil && config.PrivateZone, in.VPC != nil && in.DelegationSetId != nil:
		return nil, c.Invalid("A private hosted zone must have a VPC, and cannot have a delegation set.")
	}
	config.PrivateZone = in.VPC != nil
	z := &zone{Zone: types.HostedZone{
		Id: new("/hostedzone/" + newID("Z")), Name: &name, CallerReference: in.CallerReference, Config: config, ResourceRecordSetCount: aws.Int64(2),
		Features: &types.HostedZoneFeatures{AcceleratedRecoveryStatus: types.AcceleratedRecoveryStatusDisabled},
	}}
	if config.PrivateZone {
		err = z.associate(c, in.VPC)
	} else {
		err = z.delegate(c, in.DelegationSetId)
	}
	if err == nil {
		z.addOwnRecords(c)
	}
	return z, err
}

func (z *zone) delegate(c *api.Call, set *string) (err error) {
	if set == nil {
		z.Delegation = &types.DelegationSet{NameServers: newNameServers()}
		return nil
	}
	if z.Delegation, err = findDelegationSet(c, set); err != nil {
		return err
	}
	for _, other := range zones.Find(c, *z.Delegation.Id) {
		if a, b := "."+*z.Zone.Name, "."+*other.Zone.Name; strings.HasSuffix(a, b) || strings.HasSuffix(b, a) {
			return api.Fail[types.ConflictingDomainExists]("A hosted zone of this name, or above or below it, has the same name servers.")
		}
	}
	return nil
}

func (z *zone) addOwnRecords(c *api.Call) {
	servers := []string{"ns-1536.awsdns-00.co.uk", "ns-0.awsdns-00.com", "ns-1024.awsdns-00.org", "ns-512.awsdns-00.net"}
	if z.Delegation != nil {
		servers = z.Delegation.NameServers
	}
	for _, set := range []*recordSet{
		{Name: z.Zone.Name, Type: types.RRTypeNs, TTL: aws.Int64(172800), ResourceRecords: api.Map(servers, func(s string) types.ResourceRecord {
			return types.ResourceRecord{Value: new(s + ".")}
		})},
		{Name: z.Zone.Name, Type: types.RRTypeSoa, TTL: aws.Int64(900), ResourceRecords: []types.ResourceRecord{
			{Value: new(servers[0] + ". awsdns-hostmaster.amazon.com. 1 7200 900 1209600 86400")},
		}},
	} {
		records.Put(c, z.key(set), set)
	}
}

func (z *zone) vpcIndex(vpc *types.VPC) int {
	return slices.IndexFunc(z.VPCs, func(v types.VPC) bool { return *v.VPCId == aws.ToString(vpc.VPCId) && v.VPCRegion == vpc.VPCRegion })
}

func (z *zone) associate(c *api.Call, vpc *types.VPC) error {
	if vpc.VPCId == nil || vpc.VPCRegion == "" {
		return c.Invalid("A VPC must have an id and a region.")
	}
	there := *c
	there.Region = string(vpc.VPCRegion)
	if _, ok := ec2.VPC(&there, *vpc.VPCId); !ok {
		return api.Fail[types.InvalidVPCId]("There is no VPC %s in %s.", *vpc.VPCId, vpc.VPCRegion)
	}
	if other := zones.First(c, *vpc.VPCId+" "+*z.Zone.Name); other != nil {
		return api.Fail[types.ConflictingDomainExists]("The VPC %s is already associated with the hosted zone %s, which has the same name.", *vpc.VPCId, other.id())
	}
	z.VPCs = append(z.VPCs, *vpc)
	return nil
}

func associateVPC(c *api.Call, in *r53.AssociateVPCWithHostedZoneInput) (*r53.AssociateVPCWithHostedZoneOutput, error) {
	z, err := findZone(c, in.HostedZoneId)
	if err != nil {
		return nil, err
	}
	if !z.Zone.Config.PrivateZone {
		return nil, api.Fail[types.PublicZoneVPCAssociation]("A VPC cannot be associated with a public hosted zone.")
	}
	err = z.associate(c, in.VPC)
	z.save(c)
	return &r53.AssociateVPCWithHostedZoneOutput{ChangeInfo: changed(c)}, err
}

func disassociateVPC(c *api.Call, in *r53.DisassociateVPCFromHostedZoneInput) (*r53.DisassociateVPCFromHostedZoneOutput, error) {
	z, err := findZone(c, in.HostedZoneId)
	if err != nil {
		return nil, err
	}
	i := z.vpcIndex(in.VPC)
	switch {
	case i < 0:
		return nil, api.Fail[types.VPCAssociationNotFound]("The VPC is not associated with the hosted zone.")
	case len(z.VPCs) == 1:
		return nil, api.Fail[types.LastVPCAssociation]("The last VPC of a private hosted zone cannot be disassociated.")
	}
	z.VPCs = slices.Delete(z.VPCs, i, i+1)
	z.save(c)
	return &r53.DisassociateVPCFromHostedZoneOutput{ChangeInfo: changed(c)}, nil
}

func getHostedZone(c *api.Call, in *r53.GetHostedZoneInput) (*r53.GetHostedZoneOutput, error) {
	z, err := findZone(c, in.Id)
	if err != nil {
		return nil, err
	}
	return &r53.GetHostedZoneOutput{HostedZone: &z.Zone, DelegationSet: z.Delegation, VPCs: z.VPCs}, nil
}

func summary(z *zone) types.HostedZone { return z.Zone }

func listHostedZones(c *api.Call, in *r53.ListHostedZonesInput) (*r53.ListHostedZonesOutput, error) {
	size := pageSize(in.MaxItems, 100)
	page, next, err := zones.Page(c, "", api.Paging{Token: in.Marker, Size: size, Max: 100}, nil)
	return &r53.ListHostedZonesOutput{HostedZones: api.Map(page, summary), Marker: in.Marker, MaxItems: size, IsTruncated: next != nil, NextMarker: next}, err
}

func listHostedZonesByName(c *api.Call, in *r53.ListHostedZonesByNameInput) (*r53.ListHostedZonesByNameOutput, error) {
	from := ""
	if in.DNSName != nil {
		name, err := storedName(*in.DNSName)
		if err != nil {
			return nil, api.Fail[types.InvalidDomainName]("%v", err)
		}
		from = sortName(name) + " " + aws.ToString(in.HostedZoneId)
	} else if in.HostedZoneId != nil {
		return nil, c.Invalid("A hosted zone id can only be given with a DNS name.")
	}
	position := func(z *zone) string { return sortName(*z.Zone.Name) + " " + z.id() }
	all := slices.DeleteFunc(zones.List(c, ""), func(z *zone) bool { return position(z) < from })
	slices.SortFunc(all, func(a, b *zone) int { return strings.Compare(position(a), position(b)) })
	out := &r53.ListHostedZonesByNameOutput{DNSName: in.DNSName, HostedZoneId: in.HostedZoneId, MaxItems: pageSize(in.MaxItems, 100)}
	if n := int(*out.MaxItems); len(all) > n {
		out.IsTruncated, out.NextDNSName, out.NextHostedZoneId, all = true, all[n].Zone.Name, new(all[n].id()), all[:n]
	}
	out.HostedZones = api.Map(all, summary)
	return out, nil
}

func updateHostedZoneComment(c *api.Call, in *r53.UpdateHostedZoneCommentInput) (*r53.UpdateHostedZoneCommentOutput, error) {
	z, err := findOwnZone(c, in.Id)
	if err := cmp.Or(c.Text("Comment", in.Comment, 0, 256, "*"), err); err != nil {
		return nil, err
	}
	z.Zone.Config.Comment = in.Comment
	z.save(c)
	return &r53.UpdateHostedZoneCommentOutput{HostedZone: &z.Zone}, nil
}

func updateHostedZoneFeatures(c *api.Call, in *r53.UpdateHostedZoneFeaturesInput) (*r53.UpdateHostedZoneFeaturesOutput, error) {
	z, err := findOwnZone(c, in.HostedZoneId)
	switch {
	case err != nil || in.EnableAcceleratedRecovery == nil:
		return nil, err
	case !*in.EnableAcceleratedRecovery:
		z.Zone.Features.AcceleratedRecoveryStatus = types.AcceleratedRecoveryStatusDisabled
	case z.Zone.Config.PrivateZone:
		return nil, c.Invalid("Accelerated recovery is for public hosted zones only.")
	default:
		z.Zone.Features.AcceleratedRecoveryStatus = types.AcceleratedRecoveryStatusEnabled
	}
	z.save(c)
	return nil, nil
}

func getDNSSEC(c *api.Call, in *r53.GetDNSSECInput) (*r53.GetDNSSECOutput, error) {
	z, err := findZone(c, in.HostedZoneId)
	if err == nil && z.Zone.Config.PrivateZone {
		err = api.Fail[types.InvalidArgument]("Operation is unsupported for private hosted zones.")
	}
	return &r53.GetDNSSECOutput{Status: &types.DNSSECStatus{ServeSignature: new("NOT_SIGNING")}, KeySigningKeys: []types.KeySigningKey{}}, err
}

func deleteHostedZone(c *api.Call, in *r53.DeleteHostedZoneInput) (*r53.DeleteHostedZoneOutput, error) {
	z, err := findOwnZone(c, in.Id)
	if err != nil {
		return nil, err
	}
	if *z.Zone.ResourceRecordSetCount > 2 {
		return nil, api.Fail[types.HostedZoneNotEmpty]("The hosted zone has records other than its own NS and SOA.")
	}
	RemoveZone(c, z.id())
	return &r53.DeleteHostedZoneOutput{ChangeInfo: changed(c)}, nil
}

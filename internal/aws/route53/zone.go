package route53

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	r53 "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const (
	usualTimeout = 30 * time.Minute
	tagsPerCall  = 10
	recovery     = "enable_accelerated_recovery"
)

func zoneResults() res.Fields {
	return res.Fields{"arn": res.String().Output(), "name_servers": res.StringList().Output(), "primary_name_server": res.String().Output()}
}

func zone() *res.Type {
	return &res.Type{
		Name: "aws_route53_zone", Global: true, ImportID: "Z0123456789ABCDEFGHIJ",
		Summary: "A hosted zone: private if it has a `vpc`, else public. Route 53 cannot turn one into the other. " +
			"`ListHostedZonesByName` is needed only after the reply to a create was lost.",
		Fields: zoneResults().With(res.Fields{
			"name":              domain().Replaces().Length(1, 1024),
			"zone_id":           res.String().Output(),
			"comment":           res.String().Default("Managed by Terraform").Length(0, 256).As("Config.Comment", "HostedZoneConfig.Comment", "Comment"),
			"delegation_set_id": res.String().Replaces().Conflicts("vpc").Length(0, 32),
			recovery:            res.Bool().OrComputed().Manual(),
			"force_destroy":     res.Bool().Default(false).Local().Noted("Deletes all records with the zone, also those that others made."),
			"vpc":               res.BlockSet(res.Fields{"vpc_id": res.String().Required(), "vpc_region": res.String().OrComputed()}).Manual(),
		}),
		Tags:     &res.Tagging{Add: addTags, Remove: removeTags},
		Timeouts: res.Timeouts{Create: usualTimeout, Update: usualTimeout, Delete: usualTimeout},
		Identity: res.IdentifiedBy("zone_id"),
		Plan: func(p *res.Planning) error {
			tidyUp(p.Values, p.Old, "name")
			return nil
		},
		Create: createZone, Read: readZone, Delete: deleteZone,
		Update: func(o *res.Object) error {
			return o.Steps(res.On(putComment, "comment"), res.On(putVPCs, "vpc"), res.On(putRecovery, recovery))
		},
		Permissions: []string{
			"route53:CreateHostedZone", "route53:GetHostedZone", "route53:DeleteHostedZone", "route53:GetChange", "route53:ListHostedZonesByName",
			"route53:UpdateHostedZoneComment", "route53:UpdateHostedZoneFeatures", "route53:ListTagsForResource", "route53:ChangeTagsForResource",
			"route53:AssociateVPCWithHostedZone", "route53:DisassociateVPCFromHostedZone", "ec2:DescribeVpcs",
			"route53:ListResourceRecordSets", "route53:ChangeResourceRecordSets",
		},
		Unsent: map[string]string{
			"*.ChangeGuardrails": res.NoArgument, "*.EnablePublicDNSFallback": res.NoArgument, "*.Comment": res.NoArgument,
			"*.HostedZoneConfig.HostedZoneTier": res.NoArgument, "*.DryRun": "It would change nothing",
		},
	}
}

func addTags(o *res.Object, tags map[string]string) error {
	for some := range slices.Chunk(res.Pairs[types.Tag](tags), tagsPerCall) {
		if err := changeTags(o, some, nil); err != nil {
			return err
		}
	}
	return nil
}

func removeTags(o *res.Object, keys []string) error {
	for some := range slices.Chunk(keys, tagsPerCall) {
		if err := changeTags(o, nil, some); err != nil {
			return err
		}
	}
	return nil
}

func changeTags(o *res.Object, add []types.Tag, remove []string) error {
	return res.Err(conn.Route53(o.Region).ChangeTagsForResource(o.Ctx, &r53.ChangeTagsForResourceInput{
		ResourceType: types.TagResourceTypeHostedzone, ResourceId: o.Ptr("id"), AddTags: add, RemoveTagKeys: remove,
	}))
}

func tagsOf(o *res.Object, zone string) (map[string]string, error) {
	out, err := conn.Route53(o.Region).ListTagsForResource(o.Ctx, &r53.ListTagsForResourceInput{ResourceType: types.TagResourceTypeHostedzone, ResourceId: &zone})
	if err != nil {
		return nil, res.GoneIf(err, noZone)
	}
	tags := map[string]string{}
	for _, tag := range out.ResourceTagSet.Tags {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return tags, nil
}

func vpcsOf(o *res.Object, v res.Values) (vpcs []types.VPC) {
	for _, block := range v.Blocks("vpc") {
		vpcs = append(vpcs, types.VPC{VPCId: block.Ptr("vpc_id"), VPCRegion: types.VPCRegion(cmp.Or(block.Str("vpc_region"), o.Region.Name))})
	}
	return vpcs
}

func createZone(o *res.Object) error {
	in := r53.CreateHostedZoneInput{CallerReference: new(res.UniqueName("plumb-")), HostedZoneConfig: &types.HostedZoneConfig{}}
	o.Fill(&in)
	others := vpcsOf(o, o.Values)
	if len(others) > 0 {
		in.VPC, in.HostedZoneConfig.PrivateZone, others = &others[0], true, others[1:]
	}
	var change *types.ChangeInfo
	// A repeated caller reference makes no second zone, but its refusal does not name the first.
	id, err := o.CreateOrFind(func() (string, error) { return findCreated(o, &in) }, func(ctx context.Context) (string, error) {
		out, err := conn.Route53(o.Region).CreateHostedZone(ctx, &in)
		if err != nil {
			return "", err
		}
		change = out.ChangeInfo
		return *out.HostedZone.Id, nil
	})
	if err != nil {
		return err
	}
	o.SetID(res.LastPart(id))
	if err := addTags(o, o.Tags()); err != nil {
		return err
	}
	if err := awaitSync(o, change); err != nil {
		return err
	}
	if err := associate(o, others); err != nil || !o.Bool(recovery) {
		return err
	}
	return putRecovery(o)
}

func findCreated(o *res.Object, created *r53.CreateHostedZoneInput) (string, error) {
	name := canonical(*created.Name)
	for in := (r53.ListHostedZonesByNameInput{DNSName: &name}); ; {
		out, err := conn.Route53(o.Region).ListHostedZonesByName(o.Ctx, &in)
		if err != nil {
			return "", err
		}
		for _, z := range out.HostedZones {
			if aws.ToString(z.CallerReference) == *created.CallerReference {
				return *z.Id, nil
			}
		}
		if in.DNSName, in.HostedZoneId = out.NextDNSName, out.NextHostedZoneId; canonical(aws.ToString(in.DNSName)) != name {
			return "", res.ErrGone
		}
	}
}

func getZone(o *res.Object, id string) (*r53.GetHostedZoneOutput, error) {
	out, err := conn.Route53(o.Region).GetHostedZone(o.Ctx, &r53.GetHostedZoneInput{Id: &id})
	return out, res.GoneIf(err, noZone)
}

func recoveryOf(z *types.HostedZone) types.AcceleratedRecoveryStatus {
	return cmp.Or(z.Features, &types.HostedZoneFeatures{}).AcceleratedRecoveryStatus
}

// takeZone sets what the resource and the data source have in common.
func takeZone(o *res.Object, out *r53.GetHostedZoneOutput) error {
	id, name := res.LastPart(*out.HostedZone.Id), tidy(*out.HostedZone.Name)
	var servers []string
	if out.DelegationSet != nil {
		servers = out.DelegationSet.NameServers
	} else {
		apex := key{name: canonical(name), kind: types.RRTypeNs}
		sets, err := stored.Get(o, id, apex.name)
		if err != nil {
			return err
		}
		for _, r := range cmp.Or(apex.among(sets), &recordSet{}).ResourceRecords {
			servers = append(servers, *r.Value)
		}
		slices.Sort(servers)
	}
	o.Take(out.HostedZone)
	o.SetID(id)
	o.Set("zone_id", id)
	o.Set("name", name)
	o.Set("arn", "arn:"+o.Partition+":route53:::hostedzone/"+id)
	o.Set(recovery, recoveryOf(out.HostedZone) == types.AcceleratedRecoveryStatusEnabled)
	o.Set("primary_name_server", cmp.Or(servers...))
	o.Set("name_servers", servers)
	return nil
}

func readZone(o *res.Object) error {
	out, err := getZone(o, o.ID())
	if err != nil {
		return err
	}
	if err := takeZone(o, out); err != nil {
		return err
	}
	o.Set("delegation_set_id", res.LastPart(aws.ToString(cmp.Or(out.DelegationSet, &types.DelegationSet{}).Id)))
	o.Set("name_servers", slices.Sorted(slices.Values(o.Strings("name_servers")))) // as hashicorp/aws does, though not in the data source
	o.Set("vpc", out.VPCs)
	tags, err := tagsOf(o, o.ID())
	o.Set("tags_all", tags)
	return err
}

func putComment(o *res.Object) error {
	return res.Err(conn.Route53(o.Region).UpdateHostedZoneComment(o.Ctx, &r53.UpdateHostedZoneCommentInput{Id: o.Ptr("id"), Comment: new(o.Str("comment"))}))
}

func without(vpcs, others []types.VPC) []types.VPC {
	return slices.DeleteFunc(slices.Clone(vpcs), func(vpc types.VPC) bool {
		return slices.ContainsFunc(others, func(other types.VPC) bool { return aws.ToString(other.VPCId) == aws.ToString(vpc.VPCId) })
	})
}

// putVPCs adds before it removes, since a private zone must keep one.
func putVPCs(o *res.Object) error {
	old, next := vpcsOf(o, o.Old), vpcsOf(o, o.Values)
	if (old == nil) != (next == nil) {
		return errors.New("a zone cannot change between public and private. Keep it as it is, or make a new one with -replace")
	}
	if err := associate(o, without(next, old)); err != nil {
		return err
	}
	for _, vpc := range without(old, next) {
		out, err := conn.Route53(o.Region).DisassociateVPCFromHostedZone(o.Ctx, &r53.DisassociateVPCFromHostedZoneInput{HostedZoneId: o.Ptr("id"), VPC: &vpc})
		if err == nil {
			err = awaitSync(o, out.ChangeInfo)
		}
		if err != nil && !conn.Is(err, "VPCAssociationNotFound") {
			return err
		}
	}
	return nil
}

func associate(o *res.Object, vpcs []types.VPC) error {
	for _, vpc := range vpcs {
		var change *types.ChangeInfo
		_, err := o.CreateOrFind(func() (string, error) {
			out, err := getZone(o, o.ID())
			if err == nil && len(without([]types.VPC{vpc}, out.VPCs)) > 0 {
				err = res.ErrGone
			}
			return "", err
		}, func(ctx context.Context) (string, error) {
			out, err := conn.Route53(o.Region).AssociateVPCWithHostedZone(ctx, &r53.AssociateVPCWithHostedZoneInput{HostedZoneId: o.Ptr("id"), VPC: &vpc})
			if err == nil {
				change = out.ChangeInfo
			}
			return "", err
		})
		if err := cmp.Or(err, awaitSync(o, change)); err != nil {
			return err
		}
	}
	return nil
}

func putRecovery(o *res.Object) error { return switchRecovery(o, o.Bool(recovery)) }

func switchRecovery(o *res.Object, on bool) error {
	_, err := conn.Route53(o.Region).UpdateHostedZoneFeatures(o.Ctx, &r53.UpdateHostedZoneFeaturesInput{HostedZoneId: o.Ptr("id"), EnableAcceleratedRecovery: &on})
	if err != nil {
		return err
	}
	want, failed := types.AcceleratedRecoveryStatusEnabled, types.AcceleratedRecoveryStatusEnableFailed
	if !on {
		want, failed = types.AcceleratedRecoveryStatusDisabled, types.AcceleratedRecoveryStatusDisableFailed
	}
	return o.Wait("accelerated recovery to be "+string(want), func() (bool, error) {
		out, err := getZone(o, o.ID())
		switch {
		case res.IsGone(err) && o.New():
			return false, nil
		case err != nil:
			return false, err
		case recoveryOf(out.HostedZone) == failed:
			reasons := cmp.Or(out.HostedZone.Features.FailureReasons, &types.HostedZoneFailureReasons{})
			return false, fmt.Errorf("accelerated recovery is %s: %s", failed, aws.ToString(reasons.AcceleratedRecovery))
		}
		return recoveryOf(out.HostedZone) == want, nil
	})
}

func deleteZone(o *res.Object) error {
	out, err := getZone(o, o.ID())
	if err != nil {
		return err
	}
	if o.Bool("force_destroy") {
		err = emptyZone(o, canonical(*out.HostedZone.Name))
	}
	// A zone that is to be refused for its records keeps its recovery.
	if empty := o.Bool("force_destroy") || aws.ToInt64(out.HostedZone.ResourceRecordSetCount) <= 2; err == nil && empty &&
		recoveryOf(out.HostedZone) == types.AcceleratedRecoveryStatusEnabled {
		err = switchRecovery(o, false)
	}
	if err != nil {
		return res.GoneIf(err, noZone)
	}
	deleted, err := conn.Route53(o.Region).DeleteHostedZone(o.Ctx, &r53.DeleteHostedZoneInput{Id: o.Ptr("id")})
	if conn.Is(err, "HostedZoneNotEmpty") && !o.Bool("force_destroy") {
		return errors.New("the zone still has records. Delete them, or first apply force_destroy = true to delete them with it")
	} else if err != nil {
		return res.GoneIf(err, noZone)
	}
	return awaitSync(o, deleted.ChangeInfo)
}

func emptyZone(o *res.Object, apex string) error {
	sets, _, err := list(o, o.ID(), nil, fullPage, func(string) bool { return true })
	var edits []*edit
	for _, s := range sets {
		if k := keyOf(&s); k.name != apex || k.kind != types.RRTypeNs && k.kind != types.RRTypeSoa {
			edits = append(edits, &edit{old: &k, force: true})
		}
	}
	if len(edits) > 0 {
		submit(o, o.ID(), edits...)
	}
	for _, e := range edits {
		err = cmp.Or(err, e.err)
	}
	return err
}

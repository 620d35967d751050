package route53

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	r53 "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func zoneSource() *res.Type {
	return &res.Type{
		Name: "aws_route53_zone", Data: true, Global: true,
		Summary: "Finds one hosted zone by its id, or by name, VPC and tags. A search is among public zones unless it has `private_zone` or `vpc_id`.",
		Fields: zoneResults().With(res.Fields{
			"zone_id":                    res.String().OrComputed().Conflicts("name"),
			"name":                       res.String().OrComputed(),
			"private_zone":               res.Bool().Default(false).As("Config.PrivateZone"),
			"vpc_id":                     res.String(),
			"tags":                       res.StringMap().OrComputed(),
			recovery:                     res.Bool().Default(false).Manual(),
			"caller_reference":           res.String().Output(),
			"comment":                    res.String().Output().As("Config.Comment"),
			"linked_service_description": res.String().Output().As("LinkedService.Description"),
			"linked_service_principal":   res.String().Output().As("LinkedService.ServicePrincipal"),
			"resource_record_set_count":  res.Int().Output(),
		}),
		Read:        readZoneSource,
		Permissions: []string{"route53:ListHostedZones", "route53:GetHostedZone", "route53:ListTagsForResource", "route53:ListResourceRecordSets"},
	}
}

func readZoneSource(o *res.Object) error {
	ids, err := candidates(o)
	if err != nil {
		return err
	}
	var matches []string
	var found *r53.GetHostedZoneOutput
	var foundTags map[string]string
	for _, id := range ids {
		out, tags, err := examine(o, id)
		if err == nil {
			matches, found, foundTags = append(matches, id), out, tags
		} else if !res.IsGone(err) {
			return err
		}
	}
	switch {
	case found == nil:
		return res.ErrGone
	case len(matches) > 1:
		return fmt.Errorf("these zones all match: %s. Narrow the search with zone_id, vpc_id or tags", strings.Join(matches, ", "))
	}
	o.Set("tags", o.Managed(foundTags))
	return takeZone(o, found)
}

var allZones = res.Batch[[]types.HostedZone]{Size: 2, Fetch: func(o *res.Object, _ string, _ []string) (map[string][]types.HostedZone, error) {
	zones, err := res.Pages(func(marker *string) ([]types.HostedZone, *string, error) {
		out, err := conn.Route53(o.Region).ListHostedZones(o.Ctx, &r53.ListHostedZonesInput{Marker: marker})
		if err != nil {
			return nil, nil, err
		}
		return out.HostedZones, out.NextMarker, nil
	})
	return map[string][]types.HostedZone{"": zones}, err
}}

// candidates are the ids of the zones that match as far as a listing tells.
func candidates(o *res.Object) (ids []string, err error) {
	if o.Has("zone_id") {
		return []string{res.LastPart(o.Str("zone_id"))}, nil
	}
	zones, err := allZones.Get(o, "", "")
	for _, z := range zones {
		private := cmp.Or(z.Config, &types.HostedZoneConfig{}).PrivateZone
		if private == (o.Bool("private_zone") || o.Has("vpc_id")) && (!o.Has("name") || canonical(*z.Name) == canonical(o.Str("name"))) {
			ids = append(ids, res.LastPart(*z.Id))
		}
	}
	return ids, err
}

// examine reads a zone and its tags. It is ErrGone if it lacks the VPC or a tag that is asked for.
func examine(o *res.Object, id string) (*r53.GetHostedZoneOutput, map[string]string, error) {
	out, err := getZone(o, id)
	if err != nil {
		return nil, nil, err
	}
	if o.Has("vpc_id") && !slices.ContainsFunc(out.VPCs, func(v types.VPC) bool { return aws.ToString(v.VPCId) == o.Str("vpc_id") }) {
		return nil, nil, res.ErrGone
	}
	tags, err := tagsOf(o, id)
	for key, want := range o.Map("tags") {
		if got, has := tags[key]; !has || got != want {
			return nil, nil, cmp.Or(err, res.ErrGone)
		}
	}
	return out, tags, err
}

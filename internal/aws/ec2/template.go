package ec2

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const noTemplate, noTemplateVersion = "InvalidLaunchTemplateId.NotFound", "InvalidLaunchTemplateId.VersionNotFound"

func launchTemplate() *res.Type {
	const letters, described = `[a-zA-Z0-9().\-/_]`, " letters, digits and these characters: ().-/_"
	data := launchData()
	versioned := append(slices.Collect(maps.Keys(data)), "description")
	return &res.Type{
		Name: "aws_launch_template", Version: 1, ImportID: "lt-0123456789abcdef0",
		Summary: "A launch template. A change of its settings adds a version.",
		Fields: data.With(res.Fields{
			"arn":                    res.String().Output(),
			"name":                   res.Name(letters+"{3,128}", "3 to 128"+described).As("LaunchTemplateName"),
			"name_prefix":            res.NamePrefix(letters+"{1,102}", "at most 102"+described),
			"description":            res.String().Length(0, 255).As("VersionDescription"),
			"latest_version":         res.Int().Output().As("LatestVersionNumber"),
			"default_version":        res.Int().OrComputed().As("DefaultVersionNumber").Conflicts("update_default_version"),
			"update_default_version": res.Bool().Local(),
		}),
		NamePrefix: "terraform-", Tags: tagging(), Identity: res.IdentifiedBy("id"),
		Upgrade: func(int64, map[string]any) {}, // version 0 only had more: elastic GPUs and accelerators
		Plan: func(p *res.Planning) error {
			if p.KeepSame(versioned...); !p.New() {
				planVersions(p, p.Changed(versioned...))
			}
			return nil
		},
		Create: createTemplate, Read: readTemplate,
		Update: func(o *res.Object) error {
			return o.Steps(res.On(addTemplateVersion, versioned...), res.On(setDefaultVersion, "default_version"))
		},
		Delete: func(o *res.Object) error {
			return res.GoneIf(res.Err(conn.EC2(o.Region).DeleteLaunchTemplate(o.Ctx, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: new(o.ID())})), noTemplate)
		},
		Unique: res.UniqueBy("name", func(o *res.Object) (string, error) {
			t, err := namedTemplates.Get(o, "", o.Str("name"))
			return aws.ToString(t.LaunchTemplateId), err
		}),
		Permissions: []string{
			"ec2:CreateLaunchTemplate", "ec2:CreateLaunchTemplateVersion", "ec2:ModifyLaunchTemplate", "ec2:DeleteLaunchTemplate",
			"ec2:DescribeLaunchTemplates", "ec2:DescribeLaunchTemplateVersions", "ec2:CreateTags", "ec2:DeleteTags",
		},
		Unsent: templateUnsent(),
	}
}

func templateUnsent() map[string]string {
	reasons := unsent(map[string]string{
		"*.Operator": "Only AWS's services may send it.", "*.LaunchTemplateData.Operator": "Only AWS's services may send it.",
		"*.LaunchTemplateName":                      "The template is named by its id.",
		"CreateLaunchTemplateVersion.SourceVersion": "Each version is sent in full.",
		"CreateLaunchTemplateVersion.ResolveAlias":  "Only changes the reply.",
	})
	for _, member := range []string{"ElasticGpuSpecifications", "ElasticInferenceAccelerators"} {
		reasons["*.LaunchTemplateData."+member] = "AWS has ended the service."
	}
	for _, member := range []string{
		"BlockDeviceMappings.Ebs.EbsCardIndex", "BlockDeviceMappings.Ebs.MultiAvailabilityZoneConfiguration",
		"InstanceRequirements.BaselinePerformanceFactors", "InstanceRequirements.RequireEncryptionInTransit", "Monitoring.MetricCategoryIds",
		"NetworkInterfaces.EnaQueueCount", "Placement.AvailabilityZoneId", "SecondaryInterfaces.EnaQueueCount",
		"SecondaryInterfaces.Ipv6AddressCount", "SecondaryInterfaces.Ipv6Addresses", "SecondaryInterfaces.VlanMode",
	} {
		reasons["*.LaunchTemplateData."+member] = res.NoArgument
	}
	return reasons
}

// planVersions shows a new version exactly when one will be made, since groups replace their instances on it.
func planVersions(p *res.Planning, adds bool) {
	if adds {
		p.Unknown("latest_version")
	}
	follows := p.Bool("update_default_version")
	if !p.Known("update_default_version") || follows && (adds || p.Changed("update_default_version")) {
		p.Set("default_version", p.Get("latest_version"))
		if !follows && !p.Config.Has("default_version") {
			p.Unknown("default_version")
		}
	}
}

func templateData(o *res.Object) *types.RequestLaunchTemplateData {
	data := &types.RequestLaunchTemplateData{UserData: new("")} // EC2 refuses a template that has nothing
	o.Fill(data)
	if c := data.CreditSpecification; c != nil && c.CpuCredits == nil {
		data.CreditSpecification = nil
	}
	for i := range data.NetworkInterfaces {
		n := &data.NetworkInterfaces[i]
		n.DeviceIndex = cmp.Or(n.DeviceIndex, new(int32(0)))
		for j, address := range n.PrivateIpAddresses {
			n.PrivateIpAddresses[j].Primary = new(*address.PrivateIpAddress == aws.ToString(n.PrivateIpAddress))
		}
	}
	return data
}

func createTemplate(o *res.Object) error {
	// The SDK adds the idempotency token.
	out, err := conn.EC2(o.Region).CreateLaunchTemplate(o.Ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: o.Ptr("name"), VersionDescription: o.Ptr("description"), LaunchTemplateData: templateData(o),
		TagSpecifications: tagsOnCreate(o, types.ResourceTypeLaunchTemplate),
	})
	if err == nil {
		o.SetID(aws.ToString(out.LaunchTemplate.LaunchTemplateId))
	}
	return err
}

func addTemplateVersion(o *res.Object) error {
	out, err := conn.EC2(o.Region).CreateLaunchTemplateVersion(o.Ctx, &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateId: new(o.ID()), VersionDescription: o.Ptr("description"), LaunchTemplateData: templateData(o),
	})
	if err != nil {
		return err
	}
	if o.Set("latest_version", out.LaunchTemplateVersion.VersionNumber); o.Bool("update_default_version") {
		o.Set("default_version", o.Get("latest_version"))
	}
	return nil
}

func setDefaultVersion(o *res.Object) error {
	in := ec2.ModifyLaunchTemplateInput{LaunchTemplateId: new(o.ID()), DefaultVersion: new(strconv.Itoa(int(o.Int("default_version"))))}
	justMade := func(err error) bool {
		return conn.Is(err, noTemplateVersion) && o.Int("default_version") == o.Int("latest_version")
	}
	return o.Retry(res.Propagation, justMade, func() error { return res.Err(conn.EC2(o.Region).ModifyLaunchTemplate(o.Ctx, &in)) })
}

func listTemplates(o *res.Object, in ec2.DescribeLaunchTemplatesInput) ([]types.LaunchTemplate, error) {
	return res.Pages(func(token *string) ([]types.LaunchTemplate, *string, error) {
		in.NextToken = token
		out, err := conn.EC2(o.Region).DescribeLaunchTemplates(o.Ctx, &in)
		if err != nil {
			return nil, nil, err
		}
		return out.LaunchTemplates, out.NextToken, nil
	})
}

var (
	// There is no filter by id.
	templates = res.Batch[types.LaunchTemplate]{Size: 100, NotFound: []string{noTemplate}, Fetch: func(o *res.Object, _ string, ids []string) (map[string]types.LaunchTemplate, error) {
		found, err := listTemplates(o, ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: ids})
		return res.Index(found, func(t types.LaunchTemplate) *string { return t.LaunchTemplateId }), err
	}}
	namedTemplates = res.Batch[types.LaunchTemplate]{Size: batchSize, Fetch: func(o *res.Object, _ string, names []string) (map[string]types.LaunchTemplate, error) {
		found, err := listTemplates(o, ec2.DescribeLaunchTemplatesInput{Filters: []types.Filter{is("launch-template-name", names...)}})
		return res.Index(found, func(t types.LaunchTemplate) *string { return t.LaunchTemplateName }), err
	}}
)

func readTemplate(o *res.Object) error {
	t, err := templates.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	if made := int64(o.Int("latest_version")); o.Wrote() && made > aws.ToInt64(t.LatestVersionNumber) {
		t.LatestVersionNumber = &made // the listing lags
	}
	in := ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: t.LaunchTemplateId, Versions: []string{strconv.FormatInt(aws.ToInt64(t.LatestVersionNumber), 10)}}
	var out *ec2.DescribeLaunchTemplateVersionsOutput
	err = o.Retry(res.Propagation, func(err error) bool { return o.Wrote() && conn.Is(err, noTemplateVersion) }, func() (err error) {
		out, err = conn.EC2(o.Region).DescribeLaunchTemplateVersions(o.Ctx, &in)
		return err
	})
	if err != nil {
		return res.GoneIf(err, noTemplate)
	}
	if len(out.LaunchTemplateVersions) == 0 {
		return fmt.Errorf("EC2 did not return version %s of the launch template. Try again", in.Versions[0])
	}
	latest := out.LaunchTemplateVersions[0]
	o.Take(t)
	o.Take(cmp.Or(latest.LaunchTemplateData, &types.ResponseLaunchTemplateData{}))
	o.Set("description", latest.VersionDescription)
	o.Set("arn", o.ARN("ec2", "launch-template/"+o.ID()))
	return nil
}

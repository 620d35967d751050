package ec2

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/sts"
)

var templates = kind[types.LaunchTemplate]{
	Table: api.Table[types.LaunchTemplate]{Name: "ec2/launch-template", Index: func(t *types.LaunchTemplate) []string {
		return []string{term("launch-template-name", *t.LaunchTemplateName)}
	}},
	prefix: "lt", resource: types.ResourceTypeLaunchTemplate,
	notFound: "InvalidLaunchTemplateId.NotFound", malformed: "InvalidLaunchTemplateId.Malformed",
	filters: "launch-template-name=LaunchTemplateName create-time",
	view:    func(_ *api.Call, t *types.LaunchTemplate, tags []types.Tag) { t.Tags = tags },
}

var templateVersions = api.Table[types.LaunchTemplateVersion]{Name: "ec2/launch-template-version", Instant: true}

func versionKey(id string, number int64) string { return fmt.Sprintf("%s/%05d", id, number) }

func findTemplate(c *api.Call, id, name *string) (*types.LaunchTemplate, error) {
	switch {
	case id != nil && name != nil:
		return nil, api.Errorf(invalidCombination, "Either provide the launch template's ID or its name, but not both.")
	case id != nil:
		return templates.need(c, *id)
	case name == nil:
		return nil, c.Missing("LaunchTemplateId or LaunchTemplateName")
	}
	if t := templates.First(c, term("launch-template-name", *name)); t != nil {
		return t, nil
	}
	return nil, api.Errorf("InvalidLaunchTemplateName.NotFoundException", "The launch template %s does not exist.", *name)
}

func findVersion(c *api.Call, t *types.LaunchTemplate, version string) (*types.LaunchTemplateVersion, error) {
	number, _ := strconv.ParseInt(version, 10, 64) // there is no version 0
	switch version {
	case "$Latest":
		number = *t.LatestVersionNumber
	case "$Default":
		number = *t.DefaultVersionNumber
	}
	v := templateVersions.Get(c, versionKey(*t.LaunchTemplateId, number))
	if v == nil {
		return nil, api.Errorf("InvalidLaunchTemplateId.VersionNotFound", "The launch template %s has no version %s.", *t.LaunchTemplateId, version)
	}
	v.DefaultVersion = new(number == *t.DefaultVersionNumber)
	return v, nil
}

// TemplateVersion returns a version, by number, "$Latest" or "$Default", of the launch template with this id or name.
func TemplateVersion(c *api.Call, id, name *string, version string) (*types.LaunchTemplateVersion, error) {
	t, err := findTemplate(c, id, name)
	if err != nil {
		return nil, err
	}
	return findVersion(c, t, version)
}

func createLaunchTemplate(c *api.Call, in *ec2.CreateLaunchTemplateInput) (*ec2.CreateLaunchTemplateOutput, error) {
	return once(c, in.ClientToken, func() (*ec2.CreateLaunchTemplateOutput, error) {
		if c.Text("name", in.LaunchTemplateName, 3, 128, "().-/_") != nil {
			return nil, api.Errorf("InvalidLaunchTemplateName.MalformedException", "A launch template's name must be 3 to 128 letters, digits and these characters: ().-/_")
		}
		if _, err := findTemplate(c, nil, in.LaunchTemplateName); err == nil {
			return nil, api.Errorf("InvalidLaunchTemplateName.AlreadyExistsException", "Launch template name already in use.")
		}
		id := templates.newID(c)
		t := &types.LaunchTemplate{
			LaunchTemplateId: &id, LaunchTemplateName: in.LaunchTemplateName, CreateTime: &c.Now, CreatedBy: new(sts.Caller(c)),
			DefaultVersionNumber: new(int64(1)), LatestVersionNumber: new(int64(0)),
		}
		if _, err := addVersion(c, t, in.LaunchTemplateData, in.VersionDescription, in.ClientToken); err != nil {
			return nil, err
		}
		err := templates.tag(c, id, in.TagSpecifications)
		return &ec2.CreateLaunchTemplateOutput{LaunchTemplate: templates.show(c, id)}, err
	})
}

func createLaunchTemplateVersion(c *api.Call, in *ec2.CreateLaunchTemplateVersionInput) (*ec2.CreateLaunchTemplateVersionOutput, error) {
	return once(c, in.ClientToken, func() (*ec2.CreateLaunchTemplateVersionOutput, error) {
		t, err := findTemplate(c, in.LaunchTemplateId, in.LaunchTemplateName)
		if err != nil {
			return nil, err
		}
		v, err := addVersion(c, t, in.LaunchTemplateData, in.VersionDescription, in.ClientToken)
		return &ec2.CreateLaunchTemplateVersionOutput{LaunchTemplateVersion: v}, err
	})
}

func addVersion(c *api.Call, t *types.LaunchTemplate, request *types.RequestLaunchTemplateData, description, token *string) (*types.LaunchTemplateVersion, error) {
	if err := cmp.Or(c.Text("ClientToken", token, 0, 128, "*"), c.Text("VersionDescription", description, 0, 255, "*"), checkTemplateData(c, request)); err != nil {
		return nil, err
	}
	*t.LatestVersionNumber++
	v := &types.LaunchTemplateVersion{
		LaunchTemplateId: t.LaunchTemplateId, LaunchTemplateName: t.LaunchTemplateName, VersionNumber: t.LatestVersionNumber,
		VersionDescription: description, CreateTime: &c.Now, CreatedBy: new(sts.Caller(c)), DefaultVersion: new(false),
	}
	// The request and the response have the same members, in types of their own.
	text, err := json.Marshal(request)
	if err == nil {
		err = json.Unmarshal(text, &v.LaunchTemplateData)
	}
	templates.Put(c, *t.LaunchTemplateId, t)
	templateVersions.Put(c, versionKey(*t.LaunchTemplateId, *v.VersionNumber), v)
	return v, err
}

// checkTemplateData is lenient, as EC2 is: what a template names is only looked up at launch.
func checkTemplateData(c *api.Call, d *types.RequestLaunchTemplateData) error {
	if d == nil {
		return c.Missing("LaunchTemplateData")
	}
	switch script, err := base64.StdEncoding.DecodeString(aws.ToString(d.UserData)); {
	case err != nil:
		return api.Errorf("InvalidUserData.Malformed", "Invalid BASE64 encoding of user data.")
	case len(script) > 16384:
		return api.Errorf("InvalidUserData.Malformed", "User data is limited to 16384 bytes.")
	case d.InstanceType != "" && d.InstanceRequirements != nil:
		return api.Errorf(invalidCombination, "InstanceType and InstanceRequirements cannot both be given.")
	case d.ImageId != nil && !wellFormed("ami", *d.ImageId) && !strings.HasPrefix(*d.ImageId, "resolve:ssm:"):
		return api.Errorf("InvalidAMIID.Malformed", "The image ID '%s' is not valid.", *d.ImageId)
	case d.InstanceRequirements != nil && len(d.InstanceRequirements.AllowedInstanceTypes) > 0 && len(d.InstanceRequirements.ExcludedInstanceTypes) > 0:
		return api.Errorf(invalidCombination, "AllowedInstanceTypes and ExcludedInstanceTypes cannot both be given.")
	}
	for _, s := range d.TagSpecifications {
		if len(s.Tags) == 0 || !slices.Contains([]types.ResourceType{"", "instance", "volume", "network-interface", "spot-instances-request"}, s.ResourceType) {
			return c.Invalid("A tag specification needs a tag, and can only be for instance, volume, network-interface or spot-instances-request.")
		}
	}
	return checkTemplateNumbers(c, d)
}

func checkTemplateNumbers(c *api.Call, d *types.RequestLaunchTemplateData) (err error) {
	if m := d.MetadataOptions; m != nil {
		err = api.Within(c, "HttpPutResponseHopLimit", m.HttpPutResponseHopLimit, 1, 64)
	}
	for _, m := range d.BlockDeviceMappings {
		if v := m.Ebs; v != nil {
			err = cmp.Or(err, api.Within(c, "Throughput", v.Throughput, 125, 2000), api.Within(c, "VolumeInitializationRate", v.VolumeInitializationRate, 100, 300))
		}
	}
	for _, n := range d.NetworkInterfaces {
		if t := n.ConnectionTrackingSpecification; t != nil {
			err = cmp.Or(err, api.Within(c, "TcpEstablishedTimeout", t.TcpEstablishedTimeout, 60, 432000),
				api.Within(c, "UdpStreamTimeout", t.UdpStreamTimeout, 60, 180), api.Within(c, "UdpTimeout", t.UdpTimeout, 30, 60))
		}
	}
	return err
}

func modifyLaunchTemplate(c *api.Call, in *ec2.ModifyLaunchTemplateInput) (*ec2.ModifyLaunchTemplateOutput, error) {
	t, err := findTemplate(c, in.LaunchTemplateId, in.LaunchTemplateName)
	if err != nil {
		return nil, err
	}
	if in.DefaultVersion != nil {
		v, err := findVersion(c, t, *in.DefaultVersion)
		if err != nil {
			return nil, err
		}
		t.DefaultVersionNumber = v.VersionNumber
		templates.Put(c, *t.LaunchTemplateId, t)
	}
	return &ec2.ModifyLaunchTemplateOutput{LaunchTemplate: t}, nil
}

func deleteLaunchTemplate(c *api.Call, in *ec2.DeleteLaunchTemplateInput) (*ec2.DeleteLaunchTemplateOutput, error) {
	t, err := findTemplate(c, in.LaunchTemplateId, in.LaunchTemplateName)
	if err != nil {
		return nil, err
	}
	for _, key := range templateVersions.Keys(c, *t.LaunchTemplateId+"/") {
		templateVersions.Delete(c, key)
	}
	templates.remove(c, *t.LaunchTemplateId)
	return &ec2.DeleteLaunchTemplateOutput{LaunchTemplate: t}, nil
}

func describeLaunchTemplates(c *api.Call, in *ec2.DescribeLaunchTemplatesInput) (*ec2.DescribeLaunchTemplatesOutput, error) {
	if err := templates.filters.check(c, in.Filters, true); err != nil {
		return nil, err
	}
	ids := in.LaunchTemplateIds
	for _, name := range in.LaunchTemplateNames {
		t, err := findTemplate(c, nil, &name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, *t.LaunchTemplateId)
	}
	if len(ids) == 0 {
		ids = templates.Keys(c, "")
	}
	var found []types.LaunchTemplate
	for _, id := range api.Unique(ids) {
		if err := templates.check(c, id); err != nil {
			return nil, err
		}
		if t := templates.show(c, id); templates.filters.match(t, tagsOf(c, id), in.Filters) {
			found = append(found, *t)
		}
	}
	some, next, err := api.Page(c, found, func(t types.LaunchTemplate) string { return *t.LaunchTemplateId },
		api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 200, Max: 200})
	return &ec2.DescribeLaunchTemplatesOutput{LaunchTemplates: some, NextToken: next}, err
}

func describeLaunchTemplateVersions(c *api.Call, in *ec2.DescribeLaunchTemplateVersionsInput) (*ec2.DescribeLaunchTemplateVersionsOutput, error) {
	if in.LaunchTemplateId == nil && in.LaunchTemplateName == nil {
		return nil, api.Unsupported("listing the versions of all launch templates")
	}
	t, err := findTemplate(c, in.LaunchTemplateId, in.LaunchTemplateName)
	if err != nil {
		return nil, err
	}
	wanted := in.Versions
	if len(wanted) == 0 {
		wanted = api.Map(templateVersions.Keys(c, *t.LaunchTemplateId+"/"), func(key string) string { return key[len(*t.LaunchTemplateId)+1:] })
	}
	var found []types.LaunchTemplateVersion
	for _, version := range wanted {
		v, err := findVersion(c, t, version)
		if err != nil {
			return nil, err
		}
		found = append(found, *v)
	}
	some, next, err := api.Page(c, found, func(v types.LaunchTemplateVersion) string { return versionKey("", *v.VersionNumber) },
		api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 200, Max: 200})
	return &ec2.DescribeLaunchTemplateVersionsOutput{LaunchTemplateVersions: some, NextToken: next}, err
}

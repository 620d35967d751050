package autoscaling

import (
	"cmp"
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/ec2"
)

// launchFrom changes what the group's instances are made from, if any of the three is given.
func (g *group) launchFrom(c *api.Call, configuration *string, template *types.LaunchTemplateSpecification, mixed *types.MixedInstancesPolicy) (err error) {
	s := &g.Shown
	switch given := api.Count(configuration != nil, template != nil, mixed != nil); {
	case given == 0 && (s.LaunchConfigurationName != nil || g.template() != nil):
		return nil
	case given != 1:
		return invalid("Valid requests must contain one of LaunchTemplate, LaunchConfigurationName and MixedInstancesPolicy.")
	case configuration != nil && !configurations.Has(c, *configuration):
		return invalid("Launch configuration name not found - A launch configuration with the name: %s does not exist", *configuration)
	case template != nil:
		err = resolve(c, template, true)
	case mixed != nil:
		err = completePolicy(c, mixed, cmp.Or(s.MixedInstancesPolicy, &types.MixedInstancesPolicy{}))
	}
	s.LaunchConfigurationName, s.LaunchTemplate, s.MixedInstancesPolicy = configuration, template, mixed
	return err
}

func (g *group) template() *types.LaunchTemplateSpecification {
	if p := g.Shown.MixedInstancesPolicy; p != nil && p.LaunchTemplate != nil {
		return p.LaunchTemplate.LaunchTemplateSpecification
	}
	return g.Shown.LaunchTemplate
}

// resolve fills in a specification, and tries its template as a dry run would.
func resolve(c *api.Call, spec *types.LaunchTemplateSpecification, needsType bool) error {
	if spec == nil {
		return c.Missing("LaunchTemplateSpecification")
	}
	spec.Version = cmp.Or(spec.Version, new("$Default"))
	v, err := ec2.TemplateVersion(c, spec.LaunchTemplateId, spec.LaunchTemplateName, *spec.Version)
	if err == nil {
		spec.LaunchTemplateId, spec.LaunchTemplateName = v.LaunchTemplateId, v.LaunchTemplateName
		err = checkLaunch(c, aws.ToString(v.LaunchTemplateData.ImageId), securityGroups(v.LaunchTemplateData))
	}
	if err == nil && needsType && v.LaunchTemplateData.InstanceType == "" && v.LaunchTemplateData.InstanceRequirements == nil {
		err = c.Missing("InstanceType")
	}
	if err != nil {
		return invalid("You must use a valid fully-formed launch template. %v", err)
	}
	return nil
}

func securityGroups(d *ec2types.ResponseLaunchTemplateData) []string {
	if len(d.NetworkInterfaces) > 0 && len(d.SecurityGroupIds) == 0 {
		return d.NetworkInterfaces[0].Groups
	}
	return d.SecurityGroupIds
}

func checkLaunch(c *api.Call, image string, securityGroups []string) error {
	if _, ok := ec2.Image(image); !ok && !strings.HasPrefix(image, "resolve:ssm:") {
		return invalid("The image id '[%s]' does not exist", image)
	}
	for _, id := range securityGroups {
		if _, ok := ec2.GroupVPC(c, id); !ok {
			return invalid("The security group '%s' does not exist", id)
		}
	}
	return nil
}

// completePolicy takes what a request leaves out from the old policy, or else from the defaults.
func completePolicy(c *api.Call, p, old *types.MixedInstancesPolicy) error {
	d, was := cmp.Or(p.InstancesDistribution, &types.InstancesDistribution{}), cmp.Or(old.InstancesDistribution, &types.InstancesDistribution{})
	p.InstancesDistribution = d
	d.OnDemandAllocationStrategy = cmp.Or(d.OnDemandAllocationStrategy, was.OnDemandAllocationStrategy, new("prioritized"))
	d.OnDemandBaseCapacity = cmp.Or(d.OnDemandBaseCapacity, was.OnDemandBaseCapacity, new(int32(0)))
	d.OnDemandPercentageAboveBaseCapacity = cmp.Or(d.OnDemandPercentageAboveBaseCapacity, was.OnDemandPercentageAboveBaseCapacity, new(int32(100)))
	d.SpotAllocationStrategy = cmp.Or(d.SpotAllocationStrategy, was.SpotAllocationStrategy, new("lowest-price"))
	update(&was.SpotMaxPrice, d.SpotMaxPrice, "")
	d.SpotMaxPrice = was.SpotMaxPrice
	if *d.SpotAllocationStrategy == "lowest-price" {
		d.SpotInstancePools = cmp.Or(d.SpotInstancePools, was.SpotInstancePools, new(int32(2)))
	} else if d.SpotInstancePools != nil {
		return invalid("SpotInstancePools option is only available with the lowest-price allocation strategy.")
	}
	err := cmp.Or(
		oneOf("OnDemandAllocationStrategy", d.OnDemandAllocationStrategy, "lowest-price prioritized"),
		oneOf("SpotAllocationStrategy", d.SpotAllocationStrategy, "capacity-optimized capacity-optimized-prioritized lowest-price price-capacity-optimized"),
		api.Within(c, "OnDemandBaseCapacity", d.OnDemandBaseCapacity, 0, math.MaxInt32),
		api.Within(c, "OnDemandPercentageAboveBaseCapacity", d.OnDemandPercentageAboveBaseCapacity, 0, 100),
		api.Within(c, "SpotInstancePools", d.SpotInstancePools, 1, 20),
	)
	if p.LaunchTemplate == nil {
		if p.LaunchTemplate = old.LaunchTemplate; p.LaunchTemplate == nil {
			return c.Missing("LaunchTemplate")
		}
		return err
	}
	return cmp.Or(err, checkOverrides(c, p.LaunchTemplate))
}

func checkOverrides(c *api.Call, t *types.LaunchTemplate) error {
	if len(t.Overrides) > 40 {
		return invalid("A group can have at most 40 instance types.")
	}
	for _, o := range t.Overrides {
		if o.InstanceType != nil && o.InstanceRequirements != nil {
			return invalid("An override cannot have both InstanceType and InstanceRequirements.")
		}
		if r := o.InstanceRequirements; r != nil && (r.MemoryMiB == nil || r.VCpuCount == nil) {
			return invalid("InstanceRequirements must have MemoryMiB and VCpuCount.")
		}
		if weight := weightOf(o.WeightedCapacity); weight < 1 || weight > 999 {
			return invalid("WeightedCapacity must be 1 to 999.")
		}
		if o.LaunchTemplateSpecification != nil {
			if err := resolve(c, o.LaunchTemplateSpecification, false); err != nil {
				return err
			}
		}
	}
	return resolve(c, t.LaunchTemplateSpecification, len(t.Overrides) == 0)
}

func weightOf(text *string) int32 {
	n, _ := strconv.ParseInt(*cmp.Or(text, new("1")), 10, 32) // 0 is refused
	return int32(n)
}

var configurations = api.Table[types.LaunchConfiguration]{Name: "autoscaling/launch-configuration"}

func createConfiguration(c *api.Call, in *autoscaling.CreateLaunchConfigurationInput) (*autoscaling.CreateLaunchConfigurationOutput, error) {
	name := *in.LaunchConfigurationName
	if configurations.Has(c, name) {
		return nil, api.Fail[types.AlreadyExistsFault]("Launch Configuration by this name already exists - A launch configuration already exists with the name %s", name)
	}
	if script, err := base64.StdEncoding.DecodeString(aws.ToString(in.UserData)); err != nil || len(script) > 16384 {
		return nil, invalid("User data must be at most 16384 bytes, encoded in base64.")
	}
	if slices.ContainsFunc(in.BlockDeviceMappings, func(m types.BlockDeviceMapping) bool {
		return m.DeviceName == nil || api.Count(m.Ebs != nil, aws.ToBool(m.NoDevice), m.VirtualName != nil) != 1
	}) {
		return nil, invalid("A block device mapping must have DeviceName, and exactly one of Ebs, NoDevice and VirtualName.")
	}
	configurations.Put(c, name, &types.LaunchConfiguration{
		LaunchConfigurationName: &name, CreatedTime: &c.Now, ImageId: in.ImageId, InstanceType: in.InstanceType,
		LaunchConfigurationARN:   new(c.ARN("autoscaling", "launchConfiguration:"+c.UUID()+":launchConfigurationName/"+name)),
		AssociatePublicIpAddress: in.AssociatePublicIpAddress, BlockDeviceMappings: in.BlockDeviceMappings,
		EbsOptimized: cmp.Or(in.EbsOptimized, new(false)), IamInstanceProfile: in.IamInstanceProfile,
		InstanceMonitoring: cmp.Or(in.InstanceMonitoring, &types.InstanceMonitoring{Enabled: new(true)}),
		KernelId:           in.KernelId, RamdiskId: in.RamdiskId, KeyName: in.KeyName, MetadataOptions: in.MetadataOptions,
		PlacementTenancy: in.PlacementTenancy, SecurityGroups: in.SecurityGroups, SpotPrice: in.SpotPrice, UserData: in.UserData,
	})
	return nil, cmp.Or(
		c.Text("LaunchConfigurationName", &name, 1, 255, "*"), oneOf("PlacementTenancy", in.PlacementTenancy, "default dedicated"),
		checkLaunch(c, *in.ImageId, in.SecurityGroups),
	)
}

func describeConfigurations(c *api.Call, in *autoscaling.DescribeLaunchConfigurationsInput) (*autoscaling.DescribeLaunchConfigurationsOutput, error) {
	page, next, err := named(c, configurations, "", in.LaunchConfigurationNames, 50, paging(in.NextToken, in.MaxRecords))
	return &autoscaling.DescribeLaunchConfigurationsOutput{LaunchConfigurations: page, NextToken: next}, err
}

func deleteConfiguration(c *api.Call, in *autoscaling.DeleteLaunchConfigurationInput) (*autoscaling.DeleteLaunchConfigurationOutput, error) {
	name := *in.LaunchConfigurationName
	if !configurations.Has(c, name) {
		return nil, invalid("Launch configuration name not found - Launch configuration %s not found", name)
	}
	if users := groups.FindKeys(c, "configuration="+name); len(users) > 0 {
		return nil, api.Fail[types.ResourceInUseFault]("Cannot delete launch configuration %s because it is attached to AutoScalingGroup %s", name, users[0])
	}
	configurations.Delete(c, name)
	return nil, nil
}

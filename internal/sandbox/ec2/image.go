package ec2

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

// publicImages are the same in every region. Their ids are made up, and the public SSM parameters name them.
func publicImages() []types.Image {
	const amazon, ecs, canonical, ubuntu = "137112412989", "591542846629", "099720109477", "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-"
	return []types.Image{
		publicImage("ami-0a12023000000a063", amazon, "al2023-ami-2023.7.20250609.0-kernel-6.1-x86_64", "2025-06-09"),
		publicImage("ami-0a12023000000a064", amazon, "al2023-ami-2023.9.20251208.0-kernel-6.1-x86_64", "2025-12-09"),
		publicImage("ami-0a12023000000a0a6", amazon, "al2023-ami-2023.9.20251208.0-kernel-6.1-arm64", "2025-12-08"),
		publicImage("ami-0ec52023000000064", ecs, "al2023-ami-ecs-hvm-2023.0.20251202-kernel-6.1-x86_64", "2025-12-03"),
		publicImage("ami-0ec520230000000a6", ecs, "al2023-ami-ecs-hvm-2023.0.20251202-kernel-6.1-arm64", "2025-12-02"),
		publicImage("ami-0b002404000000064", canonical, ubuntu+"amd64-server-20251022", "2025-10-23"),
		publicImage("ami-0b0024040000000a6", canonical, ubuntu+"arm64-server-20251022", "2025-10-22"),
	}
}

func publicImage(id, owner, name, day string) types.Image {
	architecture, boot, root, size := types.ArchitectureValuesX8664, types.BootModeValuesUefiPreferred, "/dev/xvda", int32(8)
	if strings.Contains(name, "arm64") {
		architecture, boot = types.ArchitectureValuesArm64, types.BootModeValuesUefi
	}
	if strings.HasPrefix(name, "ubuntu") {
		root = "/dev/sda1"
	}
	if strings.Contains(name, "-ecs-") {
		size = 30
	}
	return types.Image{
		ImageId: &id, OwnerId: &owner, Name: &name, Description: &name, CreationDate: new(day + "T00:00:00.000Z"),
		ImageOwnerAlias: new("amazon"), ImageLocation: new("amazon/" + name), Public: new(true), State: types.ImageStateAvailable,
		Architecture: architecture, BootMode: boot, ImageType: types.ImageTypeValuesMachine, Hypervisor: types.HypervisorTypeXen,
		VirtualizationType: types.VirtualizationTypeHvm, EnaSupport: new(true), SriovNetSupport: new("simple"),
		ImdsSupport: types.ImdsSupportValuesV20, PlatformDetails: new("Linux/UNIX"), UsageOperation: new("RunInstances"),
		RootDeviceName: &root, RootDeviceType: types.DeviceTypeEbs,
		BlockDeviceMappings: []types.BlockDeviceMapping{{DeviceName: &root, Ebs: &types.EbsBlockDevice{
			SnapshotId: new("snap" + strings.TrimPrefix(id, "ami")), VolumeSize: &size, VolumeType: types.VolumeTypeGp3,
			Iops: new(int32(3000)), Throughput: new(int32(125)), DeleteOnTermination: new(true), Encrypted: new(false),
		}}},
	}
}

// Image returns the image with this id.
func Image(id string) (types.Image, bool) {
	for _, image := range publicImages() {
		if *image.ImageId == id {
			return image, true
		}
	}
	return types.Image{}, false
}

const imageFilters filterSet = `image-id=ImageId name=Name description=Description architecture=Architecture state=State
	owner-id=OwnerId owner-alias=ImageOwnerAlias is-public=Public image-type=ImageType hypervisor=Hypervisor
	creation-date=CreationDate ena-support=EnaSupport sriov-net-support=SriovNetSupport platform=Platform boot-mode=BootMode
	root-device-name=RootDeviceName root-device-type=RootDeviceType virtualization-type=VirtualizationType
	kernel-id=KernelId ramdisk-id=RamdiskId manifest-location=ImageLocation product-code=ProductCodes.ProductCodeId
	block-device-mapping.device-name=BlockDeviceMappings.DeviceName block-device-mapping.encrypted=BlockDeviceMappings.Ebs.Encrypted
	block-device-mapping.delete-on-termination=BlockDeviceMappings.Ebs.DeleteOnTermination
	block-device-mapping.snapshot-id=BlockDeviceMappings.Ebs.SnapshotId block-device-mapping.volume-size=BlockDeviceMappings.Ebs.VolumeSize
	block-device-mapping.volume-type=BlockDeviceMappings.Ebs.VolumeType product-code.type=ProductCodes.ProductCodeType
	state-reason-code=StateReason.Code state-reason-message=StateReason.Message
	source-image-id=SourceImageId source-image-region=SourceImageRegion source-instance-id=SourceInstanceId
	free-tier-eligible image-allowed owner-organization-path public-ssm-parameter-name`

func describeImages(c *api.Call, in *ec2.DescribeImagesInput) (*ec2.DescribeImagesOutput, error) {
	if err := imageFilters.check(c, in.Filters, true); err != nil {
		return nil, err
	}
	for _, id := range in.ImageIds {
		if !wellFormed("ami", id) {
			return nil, api.Errorf("InvalidAMIID.Malformed", "Invalid id: %q (expecting \"ami-...\")", id)
		}
		if _, ok := Image(id); !ok {
			return nil, api.Errorf("InvalidAMIID.NotFound", "The image id '[%s]' does not exist", id)
		}
	}
	allows := func(list []string, values ...string) bool {
		return len(list) == 0 || slices.ContainsFunc(values, func(v string) bool { return slices.Contains(list, v) })
	}
	found := slices.DeleteFunc(publicImages(), func(i types.Image) bool {
		return !allows(in.ImageIds, *i.ImageId) || !allows(in.Owners, *i.OwnerId, *i.ImageOwnerAlias) ||
			!allows(in.ExecutableUsers, "all") || !imageFilters.match(i, nil, in.Filters)
	})
	some, next, err := api.Page(c, found, func(i types.Image) string { return *i.ImageId }, paging(in.NextToken, in.MaxResults))
	return &ec2.DescribeImagesOutput{Images: some, NextToken: next}, err
}

// describeInstanceTypes knows only what a type's name tells.
func describeInstanceTypes(c *api.Call, in *ec2.DescribeInstanceTypesInput) (*ec2.DescribeInstanceTypesOutput, error) {
	if len(in.InstanceTypes) > 100 {
		return nil, c.Invalid("At most 100 instance types can be named.")
	}
	return &ec2.DescribeInstanceTypesOutput{InstanceTypes: api.Map(in.InstanceTypes, func(t types.InstanceType) types.InstanceTypeInfo {
		burstable := strings.HasPrefix(string(t), "t") && !strings.HasPrefix(string(t), "trn")
		return types.InstanceTypeInfo{InstanceType: t, BurstablePerformanceSupported: &burstable}
	})}, nil
}

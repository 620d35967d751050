package ec2

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func imageData() *res.Type {
	fields := res.Fields{
		"owners": res.StringList(), "executable_users": res.StringList(),
		"include_deprecated": res.Bool().Default(false), "most_recent": res.Bool().Default(false), "allow_unsafe_filter": res.Bool(),
		"uefi_data": res.String().Noted("Not looked up."),
		"name_regex": res.String().Check(func(s string) error {
			if _, err := regexp.Compile(s); err != nil {
				return errors.New("must be a regular expression: " + err.Error())
			}
			return nil
		}),
		"tags": res.StringMap().OrComputed(), "state_reason": res.StringMap().Output().Manual(),
		"ena_support": res.Bool().Output(), "public": res.Bool().Output(),
		"product_codes": res.BlockSet(res.Fields{"product_code_id": res.String(), "product_code_type": res.String()}).Output(),
		"block_device_mappings": res.BlockSet(res.Fields{
			"device_name": res.String(), "no_device": res.String(), "virtual_name": res.String(), "ebs": res.StringMap(),
		}).Output().Manual(),
	}
	for name := range strings.FieldsSeq(`architecture arn boot_mode creation_date deprecation_time description hypervisor image_id
		image_location image_owner_alias image_type imds_support kernel_id last_launched_time name owner_id platform platform_details
		ramdisk_id root_device_name root_device_type root_snapshot_id sriov_net_support state tpm_support usage_operation virtualization_type`) {
		fields[name] = res.String().Output()
	}
	return lookUp(res.Type{
		Name: "aws_ami", Summary: "Looks up one machine image.", Fields: fields, Read: readImage, Permissions: []string{"ec2:DescribeImages"},
	})
}

func findImage(o *res.Object) (types.Image, error) {
	in := ec2.DescribeImagesInput{Filters: blockFilters(o)}
	o.Fill(&in, "owners", "executable_users", "include_deprecated")
	pinned := len(in.Owners) > 0 || slices.ContainsFunc(in.Filters, func(f types.Filter) bool {
		return slices.Contains([]string{"image-id", "owner-id"}, aws.ToString(f.Name))
	})
	if o.Bool("most_recent") && !pinned && !o.Bool("allow_unsafe_filter") {
		return types.Image{}, res.Invalid("most_recent", "Anyone can publish a newer image that matches. "+
			"Add owners, or a filter on owner-id or image-id; or set allow_unsafe_filter.")
	}
	pattern, err := regexp.Compile(o.Str("name_regex"))
	if err != nil {
		return types.Image{}, err
	}
	found, err := res.Pages(func(token *string) ([]types.Image, *string, error) {
		in.NextToken = token
		out, err := conn.EC2(o.Region).DescribeImages(o.Ctx, &in)
		if err != nil {
			return nil, nil, err
		}
		return slices.DeleteFunc(out.Images, func(i types.Image) bool { return !pattern.MatchString(aws.ToString(i.Name)) }), out.NextToken, nil
	})
	if len(found) > 1 && o.Bool("most_recent") {
		return slices.MaxFunc(found, func(a, b types.Image) int {
			return cmp.Or(cmp.Compare(aws.ToString(a.CreationDate), aws.ToString(b.CreationDate)), cmp.Compare(*a.ImageId, *b.ImageId))
		}), nil
	}
	return only(found, err)
}

func readImage(o *res.Object) error {
	image, err := findImage(o)
	if err != nil {
		return err
	}
	o.Take(image)
	o.SetID(o.Str("image_id"))
	o.Set("arn", arnOf(o, nil, "image/"+o.ID()))
	o.Set("tags", o.Managed(o.Map("tags")))
	reason := cmp.Or(image.StateReason, &types.StateReason{Code: new("UNSET"), Message: new("UNSET")})
	o.Set("state_reason", map[string]*string{"code": reason.Code, "message": reason.Message})
	o.Set("block_device_mappings", res.Map(image.BlockDeviceMappings, func(m types.BlockDeviceMapping) map[string]any {
		if m.Ebs != nil && aws.ToString(m.DeviceName) == o.Str("root_device_name") {
			o.Set("root_snapshot_id", m.Ebs.SnapshotId)
		}
		return map[string]any{"device_name": m.DeviceName, "no_device": m.NoDevice, "virtual_name": m.VirtualName, "ebs": volumeFacts(m.Ebs)}
	}))
	return nil
}

func volumeFacts(v *types.EbsBlockDevice) map[string]string {
	if v == nil {
		return nil
	}
	number := func(n *int32) string { return strconv.Itoa(int(aws.ToInt32(n))) }
	return map[string]string{
		"delete_on_termination": strconv.FormatBool(aws.ToBool(v.DeleteOnTermination)), "encrypted": strconv.FormatBool(aws.ToBool(v.Encrypted)),
		"iops": number(v.Iops), "throughput": number(v.Throughput), "volume_size": number(v.VolumeSize),
		"volume_initialization_rate": number(v.VolumeInitializationRate), "snapshot_id": aws.ToString(v.SnapshotId), "volume_type": string(v.VolumeType),
	}
}

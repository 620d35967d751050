package autoscaling

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func configurationFields() res.Fields {
	volume := func() res.Fields {
		return res.Fields{
			"delete_on_termination": res.Bool().Default(true).As("Ebs.DeleteOnTermination"), "encrypted": res.Bool().OrComputed().As("Ebs.Encrypted"),
			"iops": res.Int().OrComputed().As("Ebs.Iops"), "throughput": res.Int().OrComputed().As("Ebs.Throughput"),
			"volume_size": res.Int().OrComputed().As("Ebs.VolumeSize"), "volume_type": res.String().OrComputed().As("Ebs.VolumeType"),
		}
	}
	device := func() res.Fields { return res.Fields{"device_name": res.String().Required(), "no_device": res.Bool()} }
	fields := res.Fields{
		"name":     res.Name(`.{1,255}`, "at most 255 characters").As("LaunchConfigurationName"),
		"image_id": res.String().Required(), "instance_type": res.String().Required(), "key_name": res.String().OrComputed(),
		"associate_public_ip_address": res.Bool().OrComputed(), "ebs_optimized": res.Bool().OrComputed(),
		"enable_monitoring":    res.Bool().Default(true).As("InstanceMonitoring.Enabled"),
		"iam_instance_profile": res.String(), "placement_tenancy": res.String(), "security_groups": res.StringSet(), "spot_price": res.String(),
		"user_data": res.String().Manual().Means(digest).Length(1, 16384).Conflicts("user_data_base64").Noted("The state holds its SHA-1."),
		"user_data_base64": res.String().Manual().Check(func(s string) error {
			if _, err := base64.StdEncoding.DecodeString(s); err != nil {
				return errors.New("must be base64. Use base64encode(), or user_data")
			}
			return nil
		}),
		"metadata_options": res.Block(res.Fields{
			"http_endpoint":               res.Choice[types.InstanceMetadataEndpointState]().OrComputed(),
			"http_tokens":                 res.Choice[types.InstanceMetadataHttpTokensState]().OrComputed(),
			"http_put_response_hop_limit": res.Int().OrComputed().Between(1, 64),
		}).OrComputed(),
		"root_block_device":      res.Block(volume()).OrComputed(),
		"ebs_block_device":       res.BlockSet(volume().With(device()).With(res.Fields{"snapshot_id": res.String().OrComputed().As("Ebs.SnapshotId")})).OrComputed(),
		"ephemeral_block_device": res.BlockSet(device().With(res.Fields{"virtual_name": res.String()})),
	}
	for _, f := range fields {
		f.Replaces()
	}
	return fields.With(res.Fields{"arn": res.String().Output().As("LaunchConfigurationARN")})
}

func launchConfiguration() *res.Type {
	const old, paravirtual = "EC2-Classic has ended.", "Only for paravirtual images; " + res.NoArgument
	find := func(o *res.Object) error { return res.Err(configurations.Get(o, "", o.Str("name"))) }
	return &res.Type{
		Name: "aws_launch_configuration", ImportID: "web-v3",
		Summary: "A launch configuration, which cannot change. Newer accounts have only launch templates.",
		Fields:  configurationFields(), NamePrefix: "terraform-", Identity: res.IdentifiedBy("name"),
		Plan: func(p *res.Planning) error {
			if p.Has("user_data") {
				p.Set("user_data", digest(p.Str("user_data")))
			}
			planRemovals(p, "ebs_block_device", "device_name", "encrypted", "iops", "snapshot_id", "throughput", "volume_size", "volume_type")
			// An import cannot know which of the two arguments was used.
			if p.Has("user_data_base64") && digest(p.Str("user_data_base64")) == p.Old.Str("user_data") {
				p.Keep("user_data")
				p.Keep("user_data_base64")
			}
			return nil
		},
		Create: func(o *res.Object) error {
			in, err := configurationInput(o)
			if err != nil {
				return err
			}
			return createNamed(o, o.Str("name"), func() error { return find(o) }, func(ctx context.Context) error {
				return res.Err(conn.AutoScaling(o.Region).CreateLaunchConfiguration(ctx, in))
			})
		},
		Read: readConfiguration,
		Delete: func(o *res.Object) error {
			in := autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: new(o.ID())}
			// A group that has just let go of it may still be counted.
			err := o.Retry(res.Propagation, res.Codes("ResourceInUse"), func() error { return res.Err(conn.AutoScaling(o.Region).DeleteLaunchConfiguration(o.Ctx, &in)) })
			return unlessGone(err, func() error { return find(o) })
		},
		Unique:      res.UniqueBy("name", func(o *res.Object) (string, error) { return o.Str("name"), find(o) }),
		Permissions: append(actions("CreateLaunchConfiguration DescribeLaunchConfigurations DeleteLaunchConfiguration"), "ec2:DescribeImages", "iam:PassRole"),
		Unsent: map[string]string{
			"*.ClassicLinkVPCId": old, "*.ClassicLinkVPCSecurityGroups": old, "*.InstanceId": res.NoArgument, "*.KernelId": paravirtual, "*.RamdiskId": paravirtual,
		},
	}
}

// script is user data, decoded if it is base64, as hashicorp/aws takes it.
func script(userData string) []byte {
	if decoded, err := base64.StdEncoding.DecodeString(userData); err == nil {
		return decoded
	}
	return []byte(userData)
}

// digest is how hashicorp/aws stores user data. A digest stays as it is.
func digest(userData string) string {
	if raw, err := hex.DecodeString(userData); err == nil && len(raw) == sha1.Size {
		return userData
	}
	return fmt.Sprintf("%x", sha1.Sum(script(userData)))
}

type configuration = types.LaunchConfiguration

var configurations = res.Batch[configuration]{Size: 50, Fetch: func(o *res.Object, _ string, names []string) (map[string]configuration, error) {
	found, err := res.Pages(func(token *string) ([]configuration, *string, error) {
		out, err := conn.AutoScaling(o.Region).DescribeLaunchConfigurations(o.Ctx, &autoscaling.DescribeLaunchConfigurationsInput{LaunchConfigurationNames: names, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.LaunchConfigurations, out.NextToken, nil
	})
	return res.Index(found, func(c configuration) *string { return c.LaunchConfigurationName }), err
}}

// rootDevice is "" for an image that is no longer there.
func rootDevice(o *res.Object) (string, error) {
	out, err := conn.EC2(o.Region).DescribeImages(o.Ctx, &ec2.DescribeImagesInput{ImageIds: []string{o.Str("image_id")}})
	if conn.Is(err, "InvalidAMIID.NotFound", "InvalidAMIID.Unavailable") || err == nil && len(out.Images) == 0 {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return aws.ToString(out.Images[0].RootDeviceName), nil
}

func configurationInput(o *res.Object) (*autoscaling.CreateLaunchConfigurationInput, error) {
	in := &autoscaling.CreateLaunchConfigurationInput{UserData: o.Ptr("user_data_base64")}
	if o.Fill(in); o.Config.Has("user_data") {
		in.UserData = new(base64.StdEncoding.EncodeToString(script(o.Config.Str("user_data"))))
	}
	for _, block := range slices.Concat(o.Blocks("root_block_device"), o.Blocks("ebs_block_device"), o.Blocks("ephemeral_block_device")) {
		var m types.BlockDeviceMapping
		if block.Fill(&m); aws.ToBool(m.NoDevice) {
			m.Ebs, m.VirtualName = nil, nil
		} else if m.NoDevice = nil; m.Ebs != nil && !aws.ToBool(m.Ebs.Encrypted) {
			m.Ebs.Encrypted = nil // false is refused with an encrypted snapshot
		}
		in.BlockDeviceMappings = append(in.BlockDeviceMappings, m)
	}
	if !o.Has("root_block_device") {
		return in, nil
	}
	root, err := rootDevice(o)
	if err == nil && root == "" {
		err = res.Invalid("root_block_device", "The image %s was not found, or has no root device.", o.Str("image_id"))
	}
	in.BlockDeviceMappings[0].DeviceName = &root
	return in, err
}

func readConfiguration(o *res.Object) error {
	c, err := configurations.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	o.Take(c)
	switch data := aws.ToString(c.UserData); {
	case o.Has("user_data_base64"):
		o.Set("user_data_base64", data)
	case data == "":
		o.Set("user_data", "")
	default:
		o.Set("user_data", fmt.Sprintf("%x", sha1.Sum(script(data))))
	}
	return takeDevices(o, c.BlockDeviceMappings)
}

// takeDevices sorts the one list of AWS into three. It asks the image for its root device only where the
// state does not tell, since images are often removed before the configurations that name them.
func takeDevices(o *res.Object, mappings []types.BlockDeviceMapping) error {
	declared := func(field string, m types.BlockDeviceMapping) bool {
		return slices.ContainsFunc(o.Blocks(field), func(b res.Values) bool { return b.Str("device_name") == aws.ToString(m.DeviceName) })
	}
	var root, volumes, ephemeral, others []types.BlockDeviceMapping
	for _, m := range mappings {
		if m.VirtualName != nil || m.Ebs == nil && declared("ephemeral_block_device", m) {
			ephemeral = append(ephemeral, m)
		} else if m.Ebs == nil {
			m.Ebs = &types.Ebs{DeleteOnTermination: new(true)} // the argument's default
			volumes = append(volumes, m)
		} else if declared("ebs_block_device", m) {
			volumes = append(volumes, m)
		} else {
			others = append(others, m)
		}
	}
	if len(others) == 1 && o.Has("root_block_device") {
		root = others
	} else if len(others) > 0 {
		name, err := rootDevice(o)
		if err != nil {
			return err
		}
		for _, m := range others {
			if aws.ToString(m.DeviceName) == name {
				root = append(root, m)
			} else {
				volumes = append(volumes, m)
			}
		}
	}
	o.Set("root_block_device", root)
	o.Set("ebs_block_device", volumes)
	o.Set("ephemeral_block_device", ephemeral)
	return nil
}

package ssm

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/ec2"
)

// public returns the only version of one of AWS's own parameters, or nil.
func public(c *api.Call, name string) []types.Parameter {
	path, ok := strings.CutPrefix(name, "/aws/service/")
	if !ok {
		return nil
	}
	value := publicValue(c, path)
	if value == "" {
		return nil
	}
	return []types.Parameter{{
		Name: &name, ARN: new("arn:" + c.Partition + ":ssm:" + c.Region + "::parameter" + name), Value: &value, Version: 1,
		Type: types.ParameterTypeString, DataType: new("text"), LastModifiedDate: new(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)),
	}}
}

func publicValue(c *api.Call, path string) string {
	if rest, ok := strings.CutPrefix(path, "ecs/optimized-ami/"); ok {
		return optimized(rest)
	}
	switch strings.Replace(path, "al2023-ami-minimal-", "al2023-ami-", 1) {
	case "ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64", "ami-amazon-linux-latest/al2023-ami-kernel-6.1-x86_64",
		"ami-amazon-linux-latest/amzn2-ami-hvm-x86_64-gp2":
		return "ami-0a12023000000a064"
	case "ami-amazon-linux-latest/al2023-ami-kernel-default-arm64", "ami-amazon-linux-latest/al2023-ami-kernel-6.1-arm64",
		"ami-amazon-linux-latest/amzn2-ami-hvm-arm64-gp2":
		return "ami-0a12023000000a0a6"
	case "aws-for-fluent-bit/stable", "aws-for-fluent-bit/latest":
		return "906394416424.dkr.ecr." + c.Region + ".amazonaws.com/aws-for-fluent-bit:" + strings.TrimPrefix(path, "aws-for-fluent-bit/")
	}
	return ""
}

// optimized serves SYSTEM/recommended, which is JSON, and each of its members below it.
func optimized(path string) string {
	system, member, found := strings.Cut(path, "/recommended")
	const intel, arm = "ami-0ec52023000000064", "ami-0ec520230000000a6"
	id := map[string]string{"amazon-linux-2023": intel, "amazon-linux-2023/arm64": arm, "amazon-linux-2": intel, "amazon-linux-2/arm64": arm}[system]
	image, ok := ec2.Image(id)
	if !found || !ok {
		return ""
	}
	members := map[string]string{"image_id": id, "image_name": *image.Name, "os": "Amazon Linux 2023"}
	if name, below := strings.CutPrefix(member, "/"); below || member != "" {
		return members[name]
	}
	text, _ := json.Marshal(members) // strings always encode
	return string(text)
}

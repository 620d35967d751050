// Package ecs declares the types of Elastic Container Service.
package ecs

import (
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource types and data sources.
func Types() []*res.Type {
	return []*res.Type{
		cluster(), clusterCapacityProviders(), capacityProvider(), taskDefinition(), service(), taskSet(), accountSettingDefault(), tag(),
		clusterData(), serviceData(), taskDefinitionData(),
	}
}

func tagging() *res.Tagging {
	return &res.Tagging{
		Add:    func(o *res.Object, tags map[string]string) error { return addTags(o, o.Str("arn"), tags) },
		Remove: func(o *res.Object, keys []string) error { return removeTags(o, o.Str("arn"), keys) },
	}
}

func addTags(o *res.Object, arn string, tags map[string]string) error {
	return res.Err(conn.ECS(o.Region).TagResource(o.Ctx, &ecs.TagResourceInput{ResourceArn: &arn, Tags: res.Pairs[types.Tag](tags)}))
}

func removeTags(o *res.Object, arn string, keys []string) error {
	return res.Err(conn.ECS(o.Region).UntagResource(o.Ctx, &ecs.UntagResourceInput{ResourceArn: &arn, TagKeys: keys}))
}

// byName indexes a batch's reply by name. It refuses one that has neither an
// item nor the word MISSING for each key, since a key left out counts as gone.
func byName[V any](keys []string, items []V, failures []types.Failure, name func(V) *string) (map[string]V, error) {
	found, missing := res.Index(items, name), map[string]bool{}
	for _, f := range failures {
		if aws.ToString(f.Reason) != "MISSING" {
			return nil, fmt.Errorf("ECS cannot describe %s: %s %s", aws.ToString(f.Arn), aws.ToString(f.Reason), aws.ToString(f.Detail))
		}
		missing[res.LastPart(aws.ToString(f.Arn))] = true
	}
	for _, key := range keys {
		if _, ok := found[key]; !ok && !missing[key] {
			return nil, fmt.Errorf("ECS's reply says nothing of %s", key)
		}
	}
	return found, nil
}

// spelled gives an ARN the form, name or ARN, in which the argument was written.
func spelled(written string, arn *string) string {
	if strings.HasPrefix(written, "arn:") {
		return aws.ToString(arn)
	}
	return res.LastPart(aws.ToString(arn))
}

func nameField() *res.Field {
	return res.String().Required().Replaces().Matches(`[A-Za-z0-9_-]{1,255}`, "up to 255 letters, digits, hyphens and underscores")
}

func strategyFields() res.Fields {
	return res.Fields{
		"capacity_provider": res.String().Required(),
		"base":              res.Int().Between(0, 100000),
		"weight":            res.Int().Between(0, 1000),
	}
}

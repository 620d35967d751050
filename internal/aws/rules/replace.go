package rules

import (
	"maps"
	"slices"

	"plumb/internal/review"
)

// replacedFor is an argument that forces the replacement, or else the whole object.
func (c *check) replacedFor() field {
	if paths := c.object.ReplacePaths; len(paths) > 0 {
		return field{path: paths[0]}
	}
	return c.field
}

// ELBv2 API, DeleteLoadBalancer; RDS API, CreateDBInstance and CreateDBCluster:
// DeletionProtection; DynamoDB API, CreateTable: DeletionProtectionEnabled.
var protections = map[string]string{
	"aws_lb":             "enable_deletion_protection",
	"aws_alb":            "enable_deletion_protection",
	"aws_db_instance":    "deletion_protection",
	"aws_rds_cluster":    "deletion_protection",
	"aws_dynamodb_table": "deletion_protection_enabled",
}

func protectedTypes() []string { return slices.Sorted(maps.Keys(protections)) }

func deletionProtection(c *check) {
	if name := protections[c.object.Addr.Resource.Type]; c.object.Action.Deletes() && review.True(c.object.Before, name) {
		c.refuse(c.replacedFor(), "Replacement of a protected object",
			"This plan replaces the object, but AWS will not delete the old one while its %s is on. "+
				"Undo what causes the replacement, or turn the protection off in an apply of its own first.", name)
	}
}

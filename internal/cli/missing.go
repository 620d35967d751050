package cli

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"plumb/internal/diag"
)

// refuseCommand answers the peers' commands that Plumb lacks, and is nil for any other.
func refuseCommand(name string) hcl.Diagnostics {
	const summary = "Unsupported command"
	switch name {
	case "login", "logout":
		return diag.Error(nil, summary, `Plumb does not have %q. It reads a registry's token from TF_TOKEN_<host>, or from the file that Terraform's or OpenTofu's login writes.`, name)
	case "stacks":
		return diag.Error(nil, summary, `Plumb does not have %q, which needs HCP Terraform.`, name)
	}
	return nil
}

// isMissingFlag knows the peers' one flag that Plumb lacks.
func isMissingFlag(cmd *cobra.Command, name string) bool {
	return commandName(cmd) == "test" && name == "cloud-run"
}

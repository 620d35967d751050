package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// missingCommands are the peers' commands that Plumb refuses, by parent.
var missingCommands = map[string][]string{
	"": {
		"login", "logout", "stacks",
	},
}

// missingFlags are the peers' flags that Plumb refuses, by command.
var missingFlags = map[string]string{
	"init": "enable-pluggable-state-storage-experiment create-default-workspace",
	"test": "cloud-run",
}

func isMissingFlag(cmd *cobra.Command, name string) bool {
	return slices.Contains(strings.Fields(missingFlags[commandName(cmd)]), name)
}

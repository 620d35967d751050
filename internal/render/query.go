package render

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/engine"
)

// Listings prints a line for each result of a query, in Terraform's columns:
// the list, the identity and the name.
func Listings(w io.Writer, listings []*engine.Listing) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, l := range listings {
		for _, r := range l.Results {
			fmt.Fprintf(table, "%s\t%s\t%s\n", column(l.Addr.String()), column(identityText(r.Identity)), column(r.DisplayName))
		}
		if len(l.Results) > 0 {
			fmt.Fprintln(table)
		}
	}
	return table.Flush()
}

func column(text string) string { return Clean(strings.ReplaceAll(text, "\t", " ")) }

func identityText(identity cty.Value) string {
	var parts []string
	for name, v := range identity.Elements() {
		text, err := Raw(v)
		if err != nil {
			text = strings.Join(strings.Fields(Value(v)), " ")
		}
		if v.IsNull() {
			text = "<null>"
		}
		parts = append(parts, name.AsString()+"="+text)
	}
	return strings.Join(parts, ",")
}

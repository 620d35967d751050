package rules

import (
	"strings"
	"testing"

	"plumb/internal/plan"
	"plumb/internal/review"
)

const (
	short = `"arn:aws:ecs:r:1:service/api"`
	long  = `"arn:aws:ecs:r:1:service/main/api"`

	oldService = `"aws_ecs_service.s" = { action = "update", before = { id = ` + short + `, name = "api", cluster = "main", tags_all = { old = "x" } }, $ }`
	tagged     = `after = { tags = { a = "b" }, tags_all = { a = "b" } }`
	maybe      = `after = { tags = unknown, tags_all = unknown }`
)

var tagExamples = []example{
	{
		rule: shortARNRule, world: oldService,
		fires: each{tagged, `after = { tags_all = { old = "y" } }`, maybe + `, config = { tags = { a = unknown } }`},
		quiet: each{
			`after = { tags_all = { old = "x" } }`, maybe, maybe + `, config = { tags = { old = unknown } }`, tagged + `, action = "-/+"`,
			tagged + `, before = { id = ` + long + ` }`, tagged + `, before = { id = ` + short + `, arn = ` + long + ` }`,
		},
		says: "with the long ARN, " + long, at: "tags.a",
	},
	{
		rule: shortARNRule, world: `"aws_ecs_tag.t" = { after = { resource_arn = $ } }`,
		fires: each{short}, quiet: each{long, `"arn:aws:ecs:r:1:cluster/main"`, `unknown`}, at: "resource_arn",
	},
}

func TestShortARNModes(t *testing.T) {
	for _, c := range []struct {
		mode, service string
		want          string
	}{
		{"error", tagged, ""},
		{"replace", tagged, "replace"},
		{"replace", maybe, ""},
		{"skip-tags", tagged, "ignore"},
		{"skip-tags", maybe, "ignore"},
		{"skip-tags", `after = { tags_all = { old = "x" } }`, ""},
		{"skip-tags", tagged + `, before = { id = ` + long + ` }`, ""},
	} {
		var options Options
		if err := options.ShortARN.Set(c.mode); err != nil {
			t.Fatal(err)
		}
		made, said := Reviewer(&options).Begin(nil).Adjust(review.NewView(build(t, strings.Replace(oldService, "$", c.service, 1), false)))
		got := ""
		switch {
		case len(made)+len(said) == 0:
		case len(made) == 1 && len(said) == 1 && made[0].Replace && len(made[0].Ignore) == 0 && said[0].Severity == plan.Note:
			got = "replace"
		case len(made) == 1 && len(said) == 1 && !made[0].Replace && len(made[0].Ignore) == 2 && said[0].Severity == plan.Unapplied:
			got = "ignore"
		default:
			got = "something else"
		}
		if got != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.mode, c.service, got, c.want)
		}
	}
}

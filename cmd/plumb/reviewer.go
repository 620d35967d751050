package main

import (
	"slices"

	"plumb/internal/aws/owners"
	"plumb/internal/review"
)

// reviewer has every check. Each is listed in docs/checks.md.
func reviewer() review.Reviewer {
	return review.Reviewer{
		Rules: slices.Concat[[]review.Rule](
			// General rules.

			// AWS rules.
			owners.Rules(),
		),
		Adjusters: []review.Adjuster{owners.Adjuster},
	}
}

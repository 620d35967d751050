package main

import (
	"slices"

	"plumb/internal/aws/habits"
	"plumb/internal/aws/owners"
	"plumb/internal/review"
	"plumb/internal/review/edits"
)

// reviewer has every check. Each is listed in docs/checks.md.
func reviewer() review.Reviewer {
	return review.Reviewer{
		Rules: slices.Concat(
			edits.Rules(habits.AWS{}),
			owners.Rules(),
		),
		Adjusters: []review.Adjuster{owners.Adjuster},
	}
}

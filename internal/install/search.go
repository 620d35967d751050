package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/hashicorp/hcl/v2"

	"plumb/internal/diag"
)

// listedVersions is how many of a source's versions an error names.
const listedVersions = 12

// search is what the installation methods have of one provider.
type search struct {
	request
	platform string
	wanted   func(versions.Version) bool
	offers   []offer  // for the platform, by method and then by host
	report   []string // a line for each method
	warnings hcl.Diagnostics
}

// choose returns every offer of the version that r is to have.
func (in *Installer) choose(ctx context.Context, r request, platform string) ([]offer, hcl.Diagnostics) {
	s := &search{request: r, platform: platform, wanted: r.need.constraint.allows}
	description := r.need.describe()
	if in.holds(r) {
		s.wanted = func(v versions.Version) bool { return v == r.pin.version }
		description = fmt.Sprintf(" %s, which %s selects (init -upgrade selects anew),", r.pin.version, lockFileName)
	}
	var failure hcl.Diagnostics
	for _, m := range in.methods {
		_, local := m.source.(mirror)
		if m.lastResort && len(s.offers) > 0 || !local && in.holds(r) && len(s.newest()) > 0 {
			continue
		}
		seen, err := s.ask(ctx, in, m)
		switch {
		case errors.Is(err, errUnsupported):
			seen = err.Error()
			s.warnings = append(s.warnings, diag.Warning(nil, "Installation method skipped",
				"Plumb cannot read an %s, which may have a newer version of %s than the other methods.", m.source, r)...)
		case err != nil:
			failure = append(failure, diag.Error(nil, "Cannot search for a provider", "Looking for %s in %s: %s.", r, m.source, err)...)
			if local {
				return nil, failure
			}
			if !in.holds(r) {
				s.warnings = append(s.warnings, diag.Warning(nil, "Installation method skipped",
					"A filesystem mirror has %s, but %s may have a newer version, and could not be asked: %s.", r, m.source, err)...)
			}
		}
		s.report = append(s.report, fmt.Sprintf("  - %s: %s", m.source, seen))
	}
	// Filesystem mirrors are there for when the network is not.
	if failure != nil && !slices.ContainsFunc(s.offers, func(o offer) bool { return o.download == nil && s.wanted(o.version) }) {
		return nil, failure
	}
	if offers := s.newest(); len(offers) > 0 {
		return offers, s.warnings
	}
	return nil, append(s.warnings, s.notFound(description)...)
}

// ask adds one method's offers, and describes them.
func (s *search) ask(ctx context.Context, in *Installer, m method) (string, error) {
	if !m.serves(s.provider) {
		return "ruled out by its include or exclude", nil
	}
	found, err := m.source.offers(ctx, in, spellings(s.provider, s.host))
	if err != nil {
		return "", err
	}
	for _, text := range found.warnings {
		s.warnings = append(s.warnings, diag.Warning(nil, "Warning from the registry", "About %s: %s", s.request, text)...)
	}
	usable := map[versions.Version]bool{}
	for _, o := range found.offers {
		o.platform = cmp.Or(o.platform, s.platform)
		usable[o.version] = usable[o.version] || o.platform == s.platform
		if o.platform == s.platform {
			s.offers = append(s.offers, o)
		}
	}
	var seen []string
	for _, v := range slices.SortedFunc(maps.Keys(usable), compareVersions) {
		if usable[v] {
			seen = append(seen, v.String())
		} else {
			seen = append(seen, v.String()+" (other platforms only)")
		}
	}
	return listVersions(seen), nil
}

func listVersions(sorted []string) string {
	if older := len(sorted) - listedVersions; older > 0 {
		return fmt.Sprintf("%s, and %d older", strings.Join(sorted[older:], ", "), older)
	}
	return cmp.Or(strings.Join(sorted, ", "), "no version")
}

// newest returns every offer of the highest version that is wanted.
func (s *search) newest() []offer {
	var best []offer
	for _, o := range s.offers {
		switch {
		case !s.wanted(o.version):
		case len(best) == 0 || compareVersions(o.version, best[0].version) > 0:
			best = []offer{o}
		case o.version == best[0].version:
			best = append(best, o)
		}
	}
	return best
}

// notFound reports every place that was searched for a version, which wanted
// describes.
func (s *search) notFound(wanted string) hcl.Diagnostics {
	places := cmp.Or(strings.Join(s.report, "\n"), "  (provider_installation lists no method)")
	return diag.Error(s.need.at, "Provider not found",
		"No package of %s%s was found for %s. Searched:\n\n%s\n\n"+
			"Check its source in required_providers, which every module that uses it must give. A mirror holds it as "+
			"%s/VERSION/%s/, and \"plumb providers mirror DIR\" makes one.",
		s.request, wanted, s.platform, places, spellings(s.provider, s.host)[0], s.platform)
}

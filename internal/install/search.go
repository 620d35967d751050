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

	"plumb/internal/addr"
	"plumb/internal/diag"
)

// search is what the installation methods have of one provider.
type search struct {
	provider addr.Provider
	offers   []offer  // for this platform, by method and then by host
	report   []string // a line for each method
	skipped  []string // methods that need the network
}

func searchFor(ctx context.Context, methods []method, p addr.Provider, host string) (*search, hcl.Diagnostics) {
	s := &search{provider: p}
	for _, m := range methods {
		if m.lastResort && len(s.offers) > 0 {
			continue
		}
		seen, err := s.ask(ctx, m, host)
		if errors.Is(err, errNetwork) {
			seen, s.skipped = err.Error(), append(s.skipped, m.source.String())
		} else if err != nil {
			// Going on could select an older version than the user expects.
			return nil, diag.Error(nil, "Cannot search for a provider", "Looking for %s in %s: %s.", p.Short(), m.source, err)
		}
		s.report = append(s.report, fmt.Sprintf("  - %s: %s", m.source, seen))
	}
	return s, nil
}

// ask adds one method's offers, and describes them.
func (s *search) ask(ctx context.Context, m method, host string) (string, error) {
	if !m.serves(s.provider) {
		return "ruled out by its include or exclude", nil
	}
	var all []offer
	for _, n := range spellings(s.provider, host) {
		offers, err := m.source.offers(ctx, n)
		if err != nil {
			return "", err
		}
		all = append(all, offers...)
	}
	usable := map[versions.Version]bool{}
	for _, o := range all {
		usable[o.version] = usable[o.version] || o.platform == Platform
		if o.platform == Platform {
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
	return cmp.Or(strings.Join(seen, ", "), "no version"), nil
}

// newest returns every offer of the highest version that is wanted.
func (s *search) newest(wanted func(versions.Version) bool) []offer {
	var best []offer
	for _, o := range s.offers {
		switch {
		case !wanted(o.version):
		case len(best) == 0 || compareVersions(o.version, best[0].version) > 0:
			best = []offer{o}
		case o.version == best[0].version:
			best = append(best, o)
		}
	}
	return best
}

// warnSkipped says that a peer could have selected a newer version than this.
func (s *search) warnSkipped(selected versions.Version) hcl.Diagnostics {
	if len(s.skipped) == 0 {
		return nil
	}
	return diag.Warning(nil, "Provider selected from local mirrors only",
		"%s %s is the newest suitable version in the mirrors. Plumb cannot download yet, and %s may have a newer one.",
		s.provider.Short(), selected, strings.Join(s.skipped, " or "))
}

// notFound reports every place that was searched for a version, which wanted
// describes.
func (s *search) notFound(at *hcl.Range, wanted string) hcl.Diagnostics {
	places := cmp.Or(strings.Join(s.report, "\n"), "  (provider_installation lists no method)")
	return diag.Error(at, "Provider not found",
		"No package of %s%s was found for %s. Searched:\n\n%s\n\n"+
			"Put it in one of those directories as %s/VERSION/%s/, or name a directory with -plugin-dir. "+
			"\"terraform providers mirror DIR\" and \"tofu providers mirror DIR\" download what a configuration needs.",
		s.provider.Short(), wanted, Platform, places, s.provider, Platform)
}

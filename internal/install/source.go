package install

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"

	"plumb/internal/addr"
)

// source is a place that has providers.
type source interface {
	fmt.Stringer
	// offers lists the packages of one provider, for every platform.
	offers(ctx context.Context, n name) ([]offer, error)
}

// offer is one package in a source.
type offer struct {
	name     name
	version  versions.Version
	platform string
	location string
	// fetch makes the unpacked package appear at dir. It returns the checksums
	// of the form that the package came in, which dir cannot give.
	fetch func(ctx context.Context, dir string) (hashSet, error)
}

// network is an installation method that needs the network.
type network string

var errNetwork = errors.New("not searched, as Plumb cannot download providers yet")

func (n network) String() string { return fmt.Sprintf("the %s method", string(n)) }

func (n network) offers(context.Context, name) ([]offer, error) { return nil, errNetwork }

// method is a source and the providers that it may be asked for.
type method struct {
	source           source
	include, exclude []pattern
	lastResort       bool // only for providers of which earlier methods have no version
}

func mirrors(dirs []string) []method {
	methods := make([]method, len(dirs))
	for i, dir := range dirs {
		methods[i].source = mirror(absolute(dir))
	}
	return methods
}

func (m method) serves(p addr.Provider) bool {
	matches := func(pat pattern) bool { return pat.matches(p) }
	return (len(m.include) == 0 || slices.ContainsFunc(m.include, matches)) && !slices.ContainsFunc(m.exclude, matches)
}

// pattern is a provider address in which any part may be "*".
type pattern addr.Provider

var patternSyntax = regexp.MustCompile(`^(?:(\*|[^/*\s]+)/)?(\*|[^/*\s]+)/(\*|[^/*\s]+)$`)

func parsePatterns(texts []string) ([]pattern, error) {
	var patterns []pattern
	for _, text := range texts {
		parts := patternSyntax.FindStringSubmatch(strings.ToLower(text))
		if parts == nil {
			return nil, fmt.Errorf("%q is not a pattern, which is [HOST/]NAMESPACE/TYPE with * for a whole part", text)
		}
		if parts[1] == "" || parts[1] == addr.OpenTofuHost {
			parts[1] = addr.TerraformHost
		}
		patterns = append(patterns, pattern{Host: parts[1], Namespace: parts[2], Type: parts[3]})
	}
	return patterns, nil
}

func (pat pattern) matches(p addr.Provider) bool {
	part := func(want, got string) bool { return want == "*" || want == got }
	return part(pat.Host, p.Host) && part(pat.Namespace, p.Namespace) && part(pat.Type, p.Type)
}

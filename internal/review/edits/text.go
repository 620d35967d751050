package edits

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"
)

var (
	word    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]*$`) })
	version = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?\d+(\.\d+)*$`) })
	// isoDuration has no years or months, whose lengths vary.
	isoDuration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^p(?:(\d+)w)?(?:(\d+)d)?(?:t(?:(\d+)h)?(?:(\d+)m)?(?:([\d.]+)s)?)?$`)
	})
	// opaque has a group for each kind of text that says nothing of what it stands
	// for: a prefixed id, a UUID, a digest in hex or base64, a password hash, a mask.
	opaque = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:([a-z]+(?:-[a-z]+)*-[0-9a-f]{8,})|([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|` +
			`((?:[a-z0-9]*[:*]|md5)?[0-9a-f]{32,})|([a-z0-9+/]{27}=|[a-z0-9+/]{43}=|[a-z0-9+/]{86}==)|(\$\w+\$\S+)|(.{0,4}\*{3,}.{0,4}))$`)
	})
)

// sameText reports whether a provider may well store the configured text as the
// actual one.
func sameText(configured, actual string) bool {
	a, b := plain(configured), plain(actual)
	return a == b || sameQuantity(a, b) || sameNetwork(a, b) || sameItems(a, b) || sameVersion(a, b) ||
		names(a, b) || names(b, a) || strings.HasPrefix(b, a+":") && a != "" || b != "" && opaqueness(a) != opaqueness(b)
}

// plain takes off case, white space, quotes, and a final dot or slash.
func plain(text string) string {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if trimmed := strings.TrimRight(strings.Trim(text, `"`), "./"); trimmed != "" {
		return trimmed
	}
	return text
}

func asText(v cty.Value) string {
	if v.Type() == cty.String {
		return plain(v.AsString())
	}
	return literal(v)
}

// sameQuantity compares numbers, booleans, durations and instants.
func sameQuantity(a, b string) bool {
	x, okX := quantity(a)
	y, okY := quantity(b)
	// Long numbers, such as ids, may round to the same float.
	return a == b || okX && okY && x == y && x < 1<<53
}

// quantity counts true as 1, and time in seconds.
func quantity(text string) (float64, bool) {
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return n, true
	}
	if text == "true" {
		return 1, true
	}
	if d, err := time.ParseDuration(text); err == nil {
		return d.Seconds(), true
	}
	if t, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return float64(t.Unix()), true
	}
	// 7d is P7D.
	if parts := isoDuration().FindStringSubmatch("p" + strings.TrimPrefix(text, "p")); len(text) > 1 && parts != nil {
		seconds := 0.0
		for i, unit := range []float64{7 * 86400, 86400, 3600, 60, 1} {
			n, _ := strconv.ParseFloat(parts[i+1], 64) // 0 for a part that is left out
			seconds += n * unit
		}
		return seconds, true
	}
	return 0, text == "false"
}

func sameNetwork(a, b string) bool {
	x := network(a)
	return x.IsValid() && x == network(b)
}

func network(text string) netip.Prefix {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen())
	}
	prefix, _ := netip.ParsePrefix(text) // invalid on an error
	return prefix.Masked()
}

// sameItems compares texts such as a,b in any order.
func sameItems(a, b string) bool {
	return slices.Equal(slices.Sorted(strings.SplitSeq(a, ",")), slices.Sorted(strings.SplitSeq(b, ",")))
}

// sameVersion takes 8.0, 8.x and latest for 8.0.35, and the reverse of the first.
func sameVersion(configured, actual string) bool {
	starts := func(long, short string) bool {
		rest, ok := strings.CutPrefix(strings.TrimPrefix(long, "v"), strings.TrimPrefix(short, "v"))
		return ok && version().MatchString(short) && (rest == "" || rest[0] == '.' || strings.Contains(short, ".") && strings.ContainsAny(rest[:1], "-+_"))
	}
	floating := slices.Contains([]string{"latest", "$latest", "$default"}, configured)
	return floating || starts(actual, strings.TrimSuffix(configured, ".x")) || starts(configured, strings.TrimSuffix(actual, ".x"))
}

// names reports whether a reference, such as an ARN, a URL or a/b/c, is to name.
func names(reference, name string) bool {
	if name == "" || name[0] == '/' {
		return false
	}
	if !strings.HasPrefix(reference, "arn:") {
		return reference != "" && reference[0] != '/' && strings.HasSuffix(reference, "/"+name)
	}
	// A revision or another qualifier may follow the name.
	flat := strings.NewReplacer("/", ":")
	return strings.Contains(":"+flat.Replace(reference)+":", ":"+flat.Replace(name)+":")
}

// opaqueness tells kinds of ids and digests apart, and is 0 for other text. Two
// texts of different kinds cannot be compared: one may stand for the other.
func opaqueness(text string) int {
	if strings.HasPrefix(text, "arn:") {
		text = text[strings.LastIndexAny(text, ":/")+1:]
	}
	if groups := opaque().FindStringSubmatch(text); groups != nil {
		return 1 + slices.Index(groups[1:], text)
	}
	return 0
}

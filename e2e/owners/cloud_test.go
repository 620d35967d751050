package owners_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"plumb/internal/testenv"
)

// cloud is a proxy in front of moto that counts the calls which remove entries.
type cloud struct {
	url, moto string

	mu      sync.Mutex
	removed map[string]int
	refused string
}

var removal = regexp.MustCompile(`^(Detach|Revoke|Deregister|Delete|Untag)`)

func newCloud(t *testing.T) *cloud {
	c := &cloud{moto: testenv.Moto(t), removed: map[string]int{}}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

// removals returns the counts since it was last called.
func (c *cloud) removals() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := maps.Clone(c.removed)
	clear(c.removed)
	return counts
}

// refuse makes one action fail from now on.
func (c *cloud) refuse(action string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refused = action
}

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	form, _ := url.ParseQuery(string(body))
	_, target, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	action := cmp.Or(target, form.Get("Action"))
	c.mu.Lock()
	if removal.MatchString(action) {
		c.removed[action]++
	}
	refused := action != "" && action == c.refused
	c.mu.Unlock()
	if refused {
		http.Error(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>refused by the test</Message></Error></ErrorResponse>", http.StatusForbidden)
		return
	}
	// moto has no traffic sources, so they are served from its target groups.
	if strings.HasSuffix(action, "TrafficSources") || action == "CreateAutoScalingGroup" {
		body = []byte(asTargetGroups(form).Encode())
	}
	out, _ := http.NewRequestWithContext(r.Context(), r.Method, c.moto+r.URL.RequestURI(), bytes.NewReader(body))
	out.Header = r.Header
	reply, err := http.DefaultTransport.RoundTrip(out)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	w.Header().Set("Content-Type", reply.Header.Get("Content-Type"))
	w.WriteHeader(reply.StatusCode)
	_, _ = io.WriteString(w, withTrafficSources(action, string(text)))
}

func asTargetGroups(form url.Values) url.Values {
	form.Set("Action", strings.Replace(form.Get("Action"), "TrafficSources", "LoadBalancerTargetGroups", 1))
	for i := 1; form.Has(fmt.Sprintf("TrafficSources.member.%d.Identifier", i)); i++ {
		form.Set(fmt.Sprintf("TargetGroupARNs.member.%d", i), form.Get(fmt.Sprintf("TrafficSources.member.%d.Identifier", i)))
	}
	return form
}

var (
	targetGroups = regexp.MustCompile(`(?s)<TargetGroupARNs>.*?</TargetGroupARNs>`)
	asSources    = strings.NewReplacer("TargetGroupARNs", "TrafficSources", "<member>", "<member><Type>elbv2</Type><Identifier>", "</member>", "</Identifier></member>")
	asStates     = strings.NewReplacer(
		"LoadBalancerTargetGroups", "TrafficSources",
		"<LoadBalancerTargetGroupARN>", "<Type>elbv2</Type><Identifier>", "</LoadBalancerTargetGroupARN>", "</Identifier>",
	)
)

func withTrafficSources(action, reply string) string {
	switch {
	case action == "DescribeAutoScalingGroups":
		return targetGroups.ReplaceAllStringFunc(reply, func(list string) string { return list + asSources.Replace(list) })
	case strings.HasSuffix(action, "TrafficSources"):
		return asStates.Replace(reply)
	}
	return reply
}

package conn

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/time/rate"
)

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func reply(status int, body string) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func regionOn(f transport, attempts int) *Region {
	a := &Account{regions: map[string]*Region{}, DefaultRegion: "us-east-1"}
	a.useSandbox(settings{}, f)
	a.config.RetryMaxAttempts, a.config.Credentials = attempts, aws.AnonymousCredentials{}
	return a.In("")
}

func TestRetries(t *testing.T) {
	for _, c := range []struct {
		replies string // the last one repeats
		careful bool
		calls   int
		want    string
	}{
		{"500 drop cut ok", false, 4, "ok"},
		{"500", false, 8, "unsure"},
		{"500 ok", true, 1, "unsure"},
		{"drop ok", true, 1, "unsure"},
		{"cut ok", true, 1, "unsure"},
		{"drop denied", false, 2, "unsure"},
		{"denied", false, 1, "failed"},
		{"quota", false, 1, "failed"},
		{"dependency ok", true, 2, "ok"},
		{"expired", false, 3, "failed"},
		{"dial ok", true, 2, "ok"},
		{"dial", false, dialAttempts, "failed"},
		{strings.Repeat("throttled ", 12) + "ok", true, 13, "ok"},
	} {
		synctest.Test(t, func(t *testing.T) {
			replies, calls := strings.Fields(c.replies), 0
			r := regionOn(func(r *http.Request) (*http.Response, error) {
				if body, _ := io.ReadAll(r.Body); string(body) != "{}" {
					t.Errorf("attempt %d has the body %q", calls, body)
				}
				calls++
				switch replies[min(calls, len(replies))-1] {
				case "500":
					return reply(500, `{"__type":"ServerException"}`)
				case "drop":
					return nil, io.ErrUnexpectedEOF
				case "cut":
					return reply(200, `{"clusterArns":["a`)
				case "dial":
					return nil, &net.OpError{Op: "dial", Err: io.EOF}
				case "denied":
					return reply(400, `{"__type":"AccessDeniedException"}`)
				case "expired":
					return reply(403, `{"__type":"ExpiredToken"}`)
				case "quota":
					return reply(400, `{"__type":"LimitExceededException"}`)
				case "dependency": // of classic load balancers
					return reply(400, `{"__type":"DependencyThrottle"}`)
				case "throttled":
					return reply(400, `{"__type":"ThrottlingException"}`)
				}
				return reply(200, "{}")
			}, 8)
			ctx := t.Context()
			if c.careful {
				ctx = NoBlindRetry(ctx)
			}
			_, err := ECS(r).ListClusters(ctx, nil)
			got := "ok"
			if Unsure(err) {
				got = "unsure"
			} else if err != nil {
				got = "failed"
			}
			if got != c.want || calls != c.calls {
				t.Errorf("%+v: %s after %d calls: %v", c, got, calls, err)
			}
		})
	}
}

func TestEndlessThrottlingIsAnError(t *testing.T) {
	for _, timeout := range []time.Duration{time.Second, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			r := regionOn(func(*http.Request) (*http.Response, error) { return reply(400, `{"__type":"ThrottlingException"}`) }, 0)
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			start := time.Now()
			_, err := ECS(r).ListClusters(ctx, nil)
			if !Is(err, "ThrottlingException") || Unsure(err) || time.Since(start) > min(timeout, patience+time.Minute) {
				t.Errorf("after %s: %v", time.Since(start), err)
			}
		})
	}
}

// The clock is synctest's, so the times are computed and not measured.
func TestLimitHoldsForAllServices(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := regionOn(func(*http.Request) (*http.Response, error) {
			time.Sleep(time.Second)
			return reply(200, "{}")
		}, 1)
		r.slots = Options{}.Limit(3).slots
		start := time.Now()
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() { _, _ = ECS(r).ListClusters(t.Context(), nil) })
			group.Go(func() { _, _ = Logs(r).DescribeLogGroups(t.Context(), nil) })
		}
		if group.Wait(); time.Since(start) != 4*time.Second {
			t.Errorf("12 calls of a second, three at a time, took %s", time.Since(start))
		}
	})
}

func TestPacing(t *testing.T) {
	for _, c := range []struct {
		calls, burst int
		rate         float64
		within       float64 // simulated seconds
		lateRefusals int64   // after the first flight
	}{
		{120, 40, 10, 8.5, 6},
		{1000, 40, 10, 100, 60},
		{200, 40, 3, 62, 40},    // the account is shared
		{1000, 40, 50, 24, 150}, // the quota was raised
		{1000, 1000, 10, 0.7, 0},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const latency = 50 * time.Millisecond
				start, tokens := time.Now(), rate.NewLimiter(rate.Limit(c.rate), c.burst)
				var late, flying atomic.Int64
				r := regionOn(func(*http.Request) (*http.Response, error) {
					if flying.Add(1) > 128 {
						t.Error("too many calls in flight")
					}
					defer flying.Add(-1)
					allowed, first := tokens.Allow(), time.Since(start) <= latency
					time.Sleep(latency)
					if allowed {
						return reply(200, "<R><DescribeLoadBalancersResult/></R>")
					}
					if !first {
						late.Add(1)
					}
					return reply(400, "<ErrorResponse><Error><Code>Throttling</Code></Error></ErrorResponse>")
				}, 1)
				var group sync.WaitGroup
				for range c.calls {
					group.Go(func() {
						if _, err := ELB(r).DescribeLoadBalancers(t.Context(), nil); err != nil {
							t.Error(err)
						}
					})
				}
				group.Wait()
				took := time.Since(start).Seconds()
				t.Logf("%.2f s, %d late refusals", took, late.Load())
				if took > c.within || late.Load() > c.lateRefusals {
					t.Fail()
				}
			})
		})
	}
}

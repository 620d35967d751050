package conn

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const (
	// defaultAttempts is the default of max_retries in hashicorp/aws.
	defaultAttempts = 25
	// dialAttempts is lower, because a host that takes no connection is more often misnamed than busy.
	dialAttempts = 6
	firstBackoff = 25 * time.Millisecond
	maxBackoff   = 5 * time.Second
)

// clientConfig leaves the retries after failures to the SDK. Those after
// throttling happen further in, where the SDK neither sees nor counts them.
// They adapt to AWS in either retry_mode.
func (r *Region) clientConfig(svc service) aws.Config {
	cfg := r.config.Copy()
	cfg.Region = r.Name
	cfg.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts = cmp.Or(cfg.RetryMaxAttempts, defaultAttempts)
			o.Backoff = retry.BackoffDelayerFunc(backoff)
			o.RateLimiter = ratelimit.None
			if r.settings.retryQuota > 0 {
				o.RateLimiter = ratelimit.NewTokenRateLimit(uint(r.settings.retryQuota))
			}
		})
	}
	p := newPacer(svc)
	cfg.APIOptions = append(slices.Clip(cfg.APIOptions), func(stack *middleware.Stack) error {
		c := &call{pacer: p, slots: r.slots, operation: stack.ID()}
		return errors.Join(
			stack.Initialize.Add(middleware.InitializeMiddlewareFunc("PlumbOutcome", c.whole), middleware.Before),
			stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("PlumbPace", c.attempt), "Retry", middleware.After),
			stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("PlumbSent", c.send), middleware.After),
		)
	})
	return cfg
}

func backoff(attempt int, _ error) (time.Duration, error) {
	limit := min(firstBackoff<<min(attempt, 16), maxBackoff)
	return limit/2 + rand.N(limit/2), nil
}

// call follows one operation through its attempts.
type call struct {
	pacer     *pacer
	slots     chan struct{}
	operation string
	sent      bool // the latest attempt got as far as the HTTP client
	unsure    bool // some attempt may have taken effect
	undialled int
	expired   int
}

func (c *call) whole(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	out, meta, err := next.HandleInitialize(ctx, in)
	if err != nil && c.unsure {
		err = unsureError{err}
	}
	return out, meta, err
}

func (c *call) send(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	if c.slots != nil {
		if err := acquire(ctx, c.slots); err != nil {
			return middleware.DeserializeOutput{}, middleware.Metadata{}, err
		}
		defer func() { <-c.slots }()
	}
	c.sent = true
	return next.HandleDeserialize(ctx, in)
}

// attempt sends the request when its bucket allows, and again for as long as it is throttled.
func (c *call) attempt(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (out middleware.FinalizeOutput, meta middleware.Metadata, err error) {
	request := in.Request.(*smithyhttp.Request)
	b := c.pacer.bucket(c.operation)
	for {
		t, waitErr := c.pacer.admit(ctx, b)
		if waitErr != nil {
			return out, meta, verdict{errors.Join(waitErr, err), false}
		}
		c.sent = false
		in.Request = request.Clone()
		start := time.Now()
		out, meta, err = next.HandleFinalize(ctx, in)
		refused := c.sent && throttled(err)
		patient := c.pacer.done(b, t, refused)
		slog.DebugContext(ctx, "AWS call", "service", c.pacer.service, "operation", c.operation,
			"took", time.Since(start), "failed", err != nil, "code", Code(err))
		switch {
		case !refused:
			return out, meta, c.judge(ctx, err)
		case !patient:
			return out, meta, verdict{err, false}
		}
		if err := request.RewindStream(); err != nil {
			return out, meta, err
		}
	}
}

// judge notes whether a failed attempt may have taken effect, and whether to make another.
func (c *call) judge(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch code := status(err); {
	case !c.sent || untrusted || code == http.StatusNotImplemented || Is(err, "LimitExceededException"):
		return verdict{err, false}
	case op != nil && (op.Op == "dial" || op.Op == "proxyconnect"):
		c.undialled++
		return verdict{err, c.undialled < dialAttempts && ctx.Err() == nil}
	case Is(err, "ExpiredToken", "InvalidToken"): // the SDK retries these, but max_retries would hide an ended session for a minute
		c.expired++
		return verdict{err, c.expired < retry.DefaultMaxAttempts}
	case code >= 300 && code < 500 && !Is(err, "RequestTimeout", "RequestTimeoutException"):
		return err // A plain refusal. The SDK knows the few that pass, such as a skewed clock.
	}
	c.unsure = true
	return verdict{err, ctx.Value(noBlindRetry{}) == nil && ctx.Err() == nil}
}

// verdict tells the SDK's retryer what to do about an error.
type verdict struct {
	error
	retry bool
}

func (v verdict) Unwrap() error        { return v.error }
func (v verdict) RetryableError() bool { return v.retry }

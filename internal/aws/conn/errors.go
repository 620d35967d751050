package conn

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/aws/smithy-go"
)

// Code is the API's error code in err, or "".
func Code(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

// Is reports whether the API answered with one of the codes.
func Is(err error, codes ...string) bool {
	code := Code(err)
	return code != "" && slices.Contains(codes, code)
}

// Unsure reports whether a call that failed may have taken effect all the
// same: one of its attempts met a server error, a timeout or a dropped reply.
func Unsure(err error) bool {
	_, ok := errors.AsType[unsureError](err)
	return ok
}

type unsureError struct{ error }

func (e unsureError) Unwrap() error { return e.error }

type noBlindRetry struct{}

// NoBlindRetry is for calls that must not happen twice. One made with the
// result is tried again only if it surely had no effect, as when it was throttled.
func NoBlindRetry(ctx context.Context) context.Context {
	return context.WithValue(ctx, noBlindRetry{}, true)
}

// throttled leaves out LimitExceededException, which the SDK counts too: in our services it is a quota.
func throttled(err error) bool {
	return status(err) == http.StatusTooManyRequests ||
		Is(err, "Throttling", "ThrottlingException", "RequestLimitExceeded", "RequestThrottled", "TooManyRequestsException", "DependencyThrottle")
}

// status is that of the reply behind err, or 0 if none came.
func status(err error) int {
	var reply interface{ HTTPStatusCode() int }
	if errors.As(err, &reply) {
		return reply.HTTPStatusCode()
	}
	return 0
}

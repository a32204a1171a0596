// Package wire holds the types that cross a boundary: the HTTP API, the live
// socket, the daemon's socket, MCP and --json all use these and no others.
package wire

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// Error is an RFC 9457 problem. Its Detail is always safe to show to the caller.
type Error struct {
	Status     int    `json:"status" doc:"The HTTP status"`
	Title      string `json:"title" doc:"The status in words"`
	Code       string `json:"code" doc:"A stable name for the cause"`
	Detail     string `json:"detail" doc:"The cause, for a person to read"`
	RetryAfter int    `json:"retry_after,omitempty" doc:"Seconds until a retry can succeed"`
}

// Codes that callers act on. A domain may add its own with Errorf.
const (
	CodeInvalid      = "invalid"
	CodeUnauthorized = "unauthorized"
	CodeForbidden    = "forbidden"
	CodeNotFound     = "not_found"
	CodeTooLarge     = "too_large"
	CodeRateLimited  = "rate_limited"
	CodeUnavailable  = "unavailable"
	CodeSignedOut    = "signed_out"
	CodeUpgrade      = "upgrade_required"
)

// Errorf makes a problem with any status and code.
func Errorf(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Title: http.StatusText(status), Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalid refuses bad input. Name the field and the limit.
func Invalid(format string, args ...any) *Error {
	return Errorf(http.StatusUnprocessableEntity, CodeInvalid, format, args...)
}

// NotFound is the answer both for what does not exist and for what the caller may not see.
func NotFound(format string, args ...any) *Error {
	return Errorf(http.StatusNotFound, CodeNotFound, format, args...)
}

// Forbidden refuses an action on something that the caller may see.
func Forbidden(format string, args ...any) *Error {
	return Errorf(http.StatusForbidden, CodeForbidden, format, args...)
}

// Public returns the problem inside err. Any other error comes from a store and
// may hold private detail, so it becomes a plain 503 and expected is false.
func Public(err error) (problem *Error, expected bool) {
	if problem, ok := errors.AsType[*Error](err); ok {
		return problem, true
	}
	return Errorf(http.StatusServiceUnavailable, CodeUnavailable, "the server cannot do this right now; try again shortly"), false
}

// HasCode reports whether err is a problem with this code.
func HasCode(err error, code string) bool {
	problem, ok := errors.AsType[*Error](err)
	return ok && problem.Code == code
}

func (e *Error) Error() string { return e.Detail }

// GetStatus, GetHeaders and ContentType let huma write the problem.
func (e *Error) GetStatus() int { return e.Status }

func (e *Error) GetHeaders() http.Header {
	headers := http.Header{}
	if e.RetryAfter > 0 {
		headers.Set("Retry-After", strconv.Itoa(e.RetryAfter))
	}
	if e.Status == http.StatusUnauthorized {
		headers.Set("WWW-Authenticate", `Bearer realm="brainmod"`)
	}
	return headers
}

func (e *Error) ContentType(string) string { return "application/problem+json" }

// NewID returns 16 random lower-case letters and digits (80 bits).
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

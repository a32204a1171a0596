package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
)

type requestIDKey struct{}

// ServeHTTP names, answers, counts and logs a request. The log has its route and
// never its path, which may hold an invite or a sign-in code.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began, id := time.Now(), wire.NewID()
	w.Header().Set("X-Request-Id", id)
	r = r.WithContext(context.WithValue(r.Context(), requestIDKey{}, id))
	if caller, ok := forwardedFor(r.Header.Values(s.config.ProxyHeader)); ok {
		r.RemoteAddr = netip.AddrPortFrom(caller, 0).String()
	}
	answer := &recorder{ResponseWriter: w}

	s.mux.ServeHTTP(answer, r)

	route, status, took := cmp.Or(r.Pattern, "none"), cmp.Or(answer.status, http.StatusOK), time.Since(began)
	s.metrics.request(route, status, took)
	level := slog.LevelDebug
	if status >= http.StatusBadRequest {
		level = slog.LevelInfo
	}
	s.config.Log.LogAttrs(r.Context(), level, "request", slog.String("route", route), slog.Int("status", status), slog.Int64("ms", took.Milliseconds()))
}

// forwardedFor returns the last address in a proxy's header. Any before it came from the caller.
func forwardedFor(values []string) (netip.Addr, bool) {
	if len(values) == 0 {
		return netip.Addr{}, false
	}
	line := values[len(values)-1]
	last := strings.TrimSpace(line[strings.LastIndexByte(line, ',')+1:])
	address, err := netip.ParseAddr(last)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(last)
		address = withPort.Addr()
	}
	return address.WithZone(""), address.IsValid()
}

// recorder notes an answer's status.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController flush and hijack.
func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// requestLog adds the request's id to whatever is logged with its context.
type requestLog struct{ slog.Handler }

func (l requestLog) Handle(ctx context.Context, record slog.Record) error {
	if id, ok := ctx.Value(requestIDKey{}).(string); ok {
		record = record.Clone()
		record.AddAttrs(slog.String("request", id))
	}
	return l.Handler.Handle(ctx, record)
}

func (l requestLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return requestLog{l.Handler.WithAttrs(attrs)}
}

func (l requestLog) WithGroup(name string) slog.Handler { return requestLog{l.Handler.WithGroup(name)} }

package server

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"

	"github.com/brainmod/brainmod/internal/wire"
)

const (
	deviceGrant = "urn:ietf:params:oauth:grant-type:device_code"
	maxForm     = 8 << 10
)

// mountDeviceFlow serves RFC 8628, whose forms and errors are OAuth's and not the API's.
func (s *Server) mountDeviceFlow() {
	s.oauth("POST /oauth/device", func(ctx context.Context, r *http.Request) (any, error) {
		return s.Accounts.StartDevice(ctx, r.PostForm.Get("machine"), r.RemoteAddr)
	})
	s.oauth("POST /oauth/token", func(ctx context.Context, r *http.Request) (any, error) {
		code := r.PostForm.Get("device_code")
		switch {
		case r.PostForm.Get("grant_type") != deviceGrant:
			return nil, wire.Errorf(http.StatusBadRequest, "unsupported_grant_type", "grant_type must be %s", deviceGrant)
		case code == "":
			return nil, wire.Invalid("device_code is missing")
		}
		// Unless told how to name its client, x/oauth2 sends each poll twice: first with a
		// Basic header, then without. Counting both would slow it down for ever.
		_, _, probe := r.BasicAuth()
		token, err := s.Accounts.PollDevice(ctx, code, probe)
		return map[string]string{"access_token": token, "token_type": "Bearer"}, err
	})
}

func (s *Server) oauth(pattern string, handle func(context.Context, *http.Request) (any, error)) {
	answer := func(w http.ResponseWriter, r *http.Request) (any, error) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		if err := s.Quota.Address(ctx, r.RemoteAddr); err != nil {
			return nil, err
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		if r.ParseForm() != nil {
			return nil, wire.Invalid("the body must be a URL-encoded form of at most %d bytes", maxForm)
		}
		if client, _, _ := r.BasicAuth(); client != wire.ClientID && r.PostForm.Get("client_id") != wire.ClientID {
			return nil, wire.Errorf(http.StatusBadRequest, "invalid_client", "send a URL-encoded form with client_id=%s", wire.ClientID)
		}
		return handle(ctx, r)
	}
	s.handle(pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		out, err := answer(w, r)
		if err != nil {
			problem := *s.problem(r.Context(), pattern, err)
			if problem.Code == wire.CodeInvalid {
				problem.Status, problem.Code = http.StatusBadRequest, "invalid_request"
			}
			maps.Copy(w.Header(), problem.GetHeaders())
			w.WriteHeader(problem.Status)
			out = map[string]string{"error": problem.Code, "error_description": problem.Detail}
		}
		json.NewEncoder(w).Encode(out) //nolint:errcheck // the caller left
	}))
}

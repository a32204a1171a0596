package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/brainmod/brainmod/internal/wire"
)

// maxRequest leaves room for an import of 100,000 notes.
const maxRequest = 256 << 20

// route adds a route that takes an I, or no body, and answers with an O. The
// caller is this daemon's own user, so any error is shown as it is.
func route[I, O any](d *Daemon, pattern string, handle func(context.Context, I) (O, error)) {
	d.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		var in I
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&in); err != nil && !errors.Is(err, io.EOF) {
			answer(w, nil, wire.Invalid("the request cannot be read: %s", err))
			return
		}
		out, err := handle(r.Context(), in)
		answer(w, out, err)
	})
}

func answer(w http.ResponseWriter, out any, err error) {
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		problem, expected := wire.Public(err)
		if !expected {
			problem.Detail = err.Error()
		}
		w.WriteHeader(problem.Status)
		out = problem
	}
	json.NewEncoder(w).Encode(out) //nolint:errcheck // the caller left
}

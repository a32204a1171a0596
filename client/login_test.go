package client_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestALoginOutlastsAnOutageAndEndsAtADenial(t *testing.T) {
	t.Parallel()
	var polls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/oauth/device":
			fmt.Fprint(w, `{"device_code":"d", "user_code":"u", "expires_in":900, "interval":1}`)
		case polls.Add(1) == 1:
			http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
		default:
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"error":"access_denied", "error_description":"the sign-in was denied"}`)
		}
	}))
	defer server.Close()
	login, err := client.New(server.URL, "").StartLogin(t.Context(), "laptop", "")
	require.NoError(t, err)
	_, err = login.Wait(t.Context())
	require.True(t, wire.HasCode(err, "access_denied"), err)
}

package auth_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

// stockDevice starts a flow as a program that knows only the two URLs would.
func stockDevice(t *testing.T, node *testserver.Node) (*oauth2.Config, *oauth2.DeviceAuthResponse) {
	config := &oauth2.Config{ClientID: "brainmod", Endpoint: oauth2.Endpoint{DeviceAuthURL: node.URL + "/oauth/device", TokenURL: node.URL + "/oauth/token"}}
	device, err := config.DeviceAuth(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 5, device.Interval)
	assert.Regexp(t, `^[B-Z]{4}-[B-Z]{4}$`, device.UserCode)
	assert.Equal(t, node.URL+"/device?code="+device.UserCode, device.VerificationURIComplete)
	return config, device
}

// poll runs the stock client on a clock that skips its waits.
func poll(t *testing.T, config *oauth2.Config, device *oauth2.DeviceAuthResponse) (token *oauth2.Token, err error) {
	synctest.Test(t, func(t *testing.T) {
		// The clock would stand still for an open connection.
		closing := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		token, err = config.DeviceAccessToken(context.WithValue(t.Context(), oauth2.HTTPClient, closing), device)
	})
	return token, err
}

func TestStockOAuth2SlowsDownAndGetsItsToken(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice := node.Person("alice")
	config, device := stockDevice(t, node)

	var answers []string
	target, err := url.Parse(node.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) (err error) {
		if _, _, probe := response.Request.BasicAuth(); !probe {
			if answers = append(answers, peekError(t, response)); slices.Contains(answers, "slow_down") {
				_, err = node.Accounts.DecideDevice(t.Context(), alice.Actor, device.UserCode, true)
			}
		}
		return err
	}
	watcher := httptest.NewServer(proxy)
	config.Endpoint.TokenURL = watcher.URL + "/oauth/token"
	token, err := poll(t, config, device)
	watcher.Close()
	require.NoError(t, err)
	assert.Equal(t, []string{"authorization_pending", "slow_down"}, answers)
	me, err := client.New(node.URL, token.AccessToken).Me(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "alice", me.Login)
}

// peekError returns an OAuth answer's error, and leaves its body to be read again.
func peekError(t *testing.T, response *http.Response) string {
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	var answer struct{ Error string }
	require.NoError(t, json.Unmarshal(body, &answer))
	return answer.Error
}

func TestStockOAuth2HearsOfDenialAndExpiry(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice := node.Person("alice")
	for code, approve := range map[string]bool{"access_denied": false, "expired_token": true} {
		config, device := stockDevice(t, node)
		_, err := node.Accounts.DecideDevice(t.Context(), alice.Actor, device.UserCode, approve)
		require.NoError(t, err)
		if approve {
			node.Clock.Advance(15 * time.Minute)
			require.NoError(t, node.Accounts.Sweep(t.Context()))
		}
		_, err = poll(t, config, device)
		var refusal *oauth2.RetrieveError
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, code, refusal.ErrorCode)
	}
}

func TestAClockThatRunsFastIsNotSlowedDown(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	device, err := node.Accounts.StartDevice(t.Context(), "laptop", "")
	require.NoError(t, err)
	for range 20 {
		node.Clock.Advance(4500 * time.Millisecond)
		_, err := node.Accounts.PollDevice(t.Context(), device.DeviceCode, false)
		require.True(t, wire.HasCode(err, "authorization_pending"), err)
	}
}

func TestRacingPollsOfOneCodeGiveOneToken(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Production(t))
	nodes, alice := []*testserver.Node{node, node.Peer()}, node.Person("alice")
	const rounds = 20
	for range rounds {
		device, err := node.Accounts.StartDevice(t.Context(), "laptop", "")
		require.NoError(t, err)
		assert.Equal(t, map[string]int{"ok": 1, wire.CodeNotFound: 1}, testserver.Race(2, func(i int) error {
			_, err := nodes[i].Accounts.DecideDevice(t.Context(), alice.Actor, device.UserCode, true)
			return err
		}))
		node.Clock.Advance(5 * time.Minute) // the loser's guess may have counted
		assert.Equal(t, map[string]int{"ok": 1, "invalid_grant": 3}, testserver.Race(4, func(i int) error {
			_, err := nodes[i%2].Accounts.PollDevice(t.Context(), device.DeviceCode, false)
			return err
		}))
	}
	tokens, err := alice.Tokens(t.Context())
	require.NoError(t, err)
	assert.Len(t, tokens, rounds+1)
}

func TestACodeIsTakenAsPastedAndGuessingStopsAtFive(t *testing.T) {
	t.Parallel()
	testenv.EachStore(t, func(t *testing.T, stores store.Config) {
		node := testserver.Start(t, stores)
		ctx, alice := t.Context(), node.Person("alice").Actor
		started, err := node.Accounts.StartDevice(ctx, "laptop", "192.0.2.7:5000")
		require.NoError(t, err)
		code := started.UserCode
		for _, pasted := range []string{code, strings.ToLower(code), code[:4] + code[5:], " " + code[:4] + " " + code[5:] + "\r\n", code[:4] + "–" + code[5:], started.URIComplete + "."} {
			device, err := node.Accounts.PeekDevice(ctx, alice, pasted)
			require.NoError(t, err, pasted)
			assert.Equal(t, auth.Device{Code: code, Machine: "laptop", Address: "192.0.2.7", AskedAt: node.Clock.Now().UTC()}, device)
		}
		_, err = node.Accounts.PeekDevice(ctx, alice, "ABCD-1234")
		testserver.Refused(t, err, 422, "8 letters")

		assert.Equal(t, map[string]int{wire.CodeNotFound: 5, wire.CodeRateLimited: 15}, testserver.Race(20, func(int) error {
			_, err := node.Accounts.PeekDevice(ctx, alice, "BBBB-BBBB")
			return err
		}))
		_, err = node.Accounts.DecideDevice(ctx, alice, code, true)
		testserver.Refused(t, err, 429, "5 wrong codes")

		bob := node.Person("bob").Actor
		bob.Kind = auth.API
		_, err = node.Accounts.DecideDevice(ctx, bob, code, true)
		testserver.Refused(t, err, 403, "API token")
	})
}

func TestTheDeviceFlowRefusesBadRequestsInOAuthsWords(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	const grant = "urn:ietf:params:oauth:grant-type:device_code"
	for _, c := range []struct {
		path, want string
		form       url.Values
	}{
		{"device", "invalid_client", url.Values{"client_id": {"other"}}},
		{"device", "invalid_request", url.Values{"client_id": {"brainmod"}, "machine": {strings.Repeat("m", 201)}}},
		{"device", "invalid_request", url.Values{"client_id": {"brainmod"}, "padding": {strings.Repeat("m", 9000)}}},
		{"token", "unsupported_grant_type", url.Values{"client_id": {"brainmod"}, "grant_type": {"password"}}},
		{"token", "invalid_request", url.Values{"client_id": {"brainmod"}, "grant_type": {grant}}},
		{"token", "invalid_grant", url.Values{"client_id": {"brainmod"}, "grant_type": {grant}, "device_code": {"\x00"}}},
	} {
		response, err := http.PostForm(node.URL+"/oauth/"+c.path, c.form)
		require.NoError(t, err)
		assert.Equal(t, 400, response.StatusCode)
		assert.Equal(t, "no-store", response.Header.Get("Cache-Control"))
		assert.Equal(t, c.want, peekError(t, response))
		response.Body.Close()
	}
}

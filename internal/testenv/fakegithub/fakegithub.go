// Package fakegithub stands in for the OAuth web flow of a GitHub Enterprise Server, on
// loopback. It follows GitHub's "Authorizing OAuth apps" and its troubleshooting pages.
package fakegithub

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/brainmod/brainmod/auth"
)

const (
	clientID     = "stand-in-app"
	clientSecret = "stand-in-secret"
)

// GitHub has one OAuth app, and one user who is signed in to it.
type GitHub struct {
	URL string

	mu     sync.Mutex
	user   auth.GitHubUser
	down   bool
	grants map[string]grant // by code
	tokens map[string]auth.GitHubUser
}

type grant struct {
	user    auth.GitHubUser
	request url.Values
}

// Start runs a GitHub until the test ends.
func Start(t testing.TB) *GitHub {
	g := &GitHub{grants: map[string]grant{}, tokens: map[string]auth.GitHubUser{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /login/oauth/authorize", g.ask)
	mux.HandleFunc("POST /login/oauth/authorize", g.authorize)
	mux.HandleFunc("POST /login/oauth/access_token", g.exchange)
	mux.HandleFunc("GET /api/v3/user", g.whoami)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.down {
			http.Error(w, "<html>Unavailable</html>", http.StatusServiceUnavailable)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	g.URL = server.URL
	return g
}

// Config is the server's SignIn for this GitHub.
func (g *GitHub) Config() auth.SignIn {
	return auth.SignIn{GitHubClientID: clientID, GitHubClientSecret: clientSecret, GitHubURL: g.URL}
}

// SignIn says who answers the consent page from now on.
func (g *GitHub) SignIn(user auth.GitHubUser) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.user = user
}

// SetDown makes every request fail, or work again.
func (g *GitHub) SetDown(down bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.down = down
}

// Consent presses Authorize or Cancel on the page at authURL, and returns where GitHub sends the browser.
// In a real browser those buttons are #authorize and #cancel.
func (g *GitHub) Consent(t testing.TB, authURL string, authorize bool) *url.URL {
	t.Helper()
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.PostForm(authURL, url.Values{"authorize": {fmt.Sprint(authorize)}})
	require.NoError(t, err)
	defer response.Body.Close()
	callback, err := response.Location()
	require.NoError(t, err, response.Status)
	return callback
}

func (g *GitHub) ask(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("client_id") != clientID {
		http.NotFound(w, r)
		return
	}
	fmt.Fprintf(w, `<!doctype html><title>Authorize application</title><form method="post"><p>%s, grant %s?</p>
		<button id="cancel" name="authorize" value="false">Cancel</button>
		<button id="authorize" name="authorize" value="true">Authorize</button></form>`,
		html.EscapeString(g.user.Login), html.EscapeString(r.URL.Query().Get("scope")))
}

func (g *GitHub) authorize(w http.ResponseWriter, r *http.Request) {
	request := r.URL.Query()
	callback, err := url.Parse(request.Get("redirect_uri"))
	plainChallenge := request.Has("code_challenge") && request.Get("code_challenge_method") != "S256"
	if err != nil || request.Get("client_id") != clientID || plainChallenge {
		http.NotFound(w, r)
		return
	}
	answer := url.Values{"state": {request.Get("state")}}
	switch {
	case callback.Path != auth.GitHubCallback:
		answer.Set("error", "redirect_uri_mismatch")
	case r.PostFormValue("authorize") != "true":
		answer.Set("error", "access_denied")
	default:
		answer.Set("code", rand.Text())
		g.grants[answer.Get("code")] = grant{g.user, request}
	}
	callback.RawQuery = answer.Encode()
	http.Redirect(w, r, callback.String(), http.StatusFound)
}

// exchange answers 200 even for an error, and as a form unless JSON is asked for.
func (g *GitHub) exchange(w http.ResponseWriter, r *http.Request) {
	granted, known := g.grants[r.FormValue("code")]
	challenge := granted.request.Get("code_challenge")
	var answer map[string]string
	switch {
	case r.FormValue("client_id") != clientID || r.FormValue("client_secret") != clientSecret:
		answer = map[string]string{"error": "incorrect_client_credentials"}
	case !known || (challenge != "" && challenge != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))):
		answer = map[string]string{"error": "bad_verification_code"}
	case r.Form.Has("redirect_uri") && r.FormValue("redirect_uri") != granted.request.Get("redirect_uri"):
		answer = map[string]string{"error": "redirect_uri_mismatch"}
	default:
		delete(g.grants, r.FormValue("code"))
		token := "gho_" + rand.Text()
		g.tokens[token] = granted.user
		answer = map[string]string{"access_token": token, "scope": granted.request.Get("scope"), "token_type": "bearer"}
	}
	if r.Header.Get("Accept") == "application/json" {
		writeJSON(w, http.StatusOK, answer)
		return
	}
	form := url.Values{}
	for name, value := range answer {
		form.Set(name, value)
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	fmt.Fprint(w, form.Encode())
}

func (g *GitHub) whoami(w http.ResponseWriter, r *http.Request) {
	user, known := g.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	if !known {
		writeJSON(w, http.StatusUnauthorized, map[string]string{"message": "Bad credentials"})
		return
	}
	profile := map[string]any{"id": user.ID, "login": user.Login, "name": nil, "type": "User"}
	if user.Name != "" {
		profile["name"] = user.Name
	}
	writeJSON(w, http.StatusOK, profile)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(value) //nolint:errcheck // the caller left
}

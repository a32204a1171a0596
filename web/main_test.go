package web_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestMain(m *testing.M) {
	code := testenv.Main(m)
	closeChromium()
	os.Exit(code)
}

// A visitor keeps cookies and runs no script. It follows a redirect only when told to.
type visitor struct {
	t      testing.TB
	base   string
	client *http.Client
	header http.Header
}

type page struct {
	status int
	header http.Header
	html   string
}

func anonymous(t testing.TB, node *testserver.Node) *visitor {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &visitor{t: t, base: node.URL, client: &http.Client{Jar: jar, CheckRedirect: stay}, header: http.Header{}}
}

func signedIn(t testing.TB, node *testserver.Node, person testserver.Person) *visitor {
	t.Helper()
	v := anonymous(t, node)
	require.Equal(t, http.StatusSeeOther, v.post(signInLink(t, node, person.Actor.Login)).status)
	return v
}

// withToken is a visitor whose cookie holds this token.
func withToken(t testing.TB, node *testserver.Node, token string) *visitor {
	v := anonymous(t, node)
	v.header.Set("Cookie", "brainmod="+token)
	return v
}

func browserToken(t testing.TB, node *testserver.Node, person testserver.Person) string {
	t.Helper()
	token, err := node.Accounts.Issue(t.Context(), person.Actor, auth.Browser, "browser")
	require.NoError(t, err)
	return token
}

func (v *visitor) get(path string) page { return v.do(http.MethodGet, path, "") }

// post sends a form, given as names and values in turn.
func (v *visitor) post(path string, fields ...string) page {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return v.do(http.MethodPost, path, form.Encode())
}

// submit posts a form that must succeed, and returns the page that it leads to.
func (v *visitor) submit(path string, fields ...string) page {
	v.t.Helper()
	answer := v.post(path, fields...)
	require.Equal(v.t, http.StatusSeeOther, answer.status, answer.text())
	return v.get(answer.header.Get("Location"))
}

func (v *visitor) do(method, path, body string) page {
	v.t.Helper()
	if strings.HasPrefix(path, "/") {
		path = v.base + path
	}
	request, err := http.NewRequestWithContext(v.t.Context(), method, path, strings.NewReader(body))
	require.NoError(v.t, err)
	request.Header = v.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	return page{response.StatusCode, response.Header, string(content)}
}

// text is what a person reads, on one line.
func (p page) text() string {
	inline := regexp.MustCompile(`</?(bdi|code|strong)\b[^>]*>`).ReplaceAllString(p.html, "")
	return strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(inline, " "))), " ")
}

// find returns the first group of a pattern in the page's HTML.
func (p page) find(t testing.TB, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.html)
	require.NotNil(t, match, "no %s in: %s", pattern, p.text())
	return html.UnescapeString(match[1])
}

func saveNote(t testing.TB, node *testserver.Node, actor auth.Actor, note wire.NewNote) wire.Note {
	t.Helper()
	if note.Repo == "" {
		note.Repo = "acme/api"
	}
	saved, err := node.Notes.Save(t.Context(), actor, note)
	require.NoError(t, err)
	return saved.Note
}

func beat(t testing.TB, person testserver.Person, session string, heartbeat wire.Heartbeat) {
	t.Helper()
	require.NoError(t, person.Do(t.Context(), http.MethodPut, "/v1/sessions/"+session, heartbeat, nil))
}

func repo(name, branch string) wire.Repo {
	return wire.Repo{Key: auth.Hash(name)[:32], Name: name, Branch: branch}
}

func fileHash(path string) string { return auth.Hash(path)[:16] }

func shared(path string) wire.Touch { return wire.Touch{Hash: fileHash(path), Path: path} }

// signInLink returns the path of a new one-time link.
func signInLink(t testing.TB, node *testserver.Node, login string) string {
	t.Helper()
	link, err := node.Accounts.Link(t.Context(), login)
	require.NoError(t, err)
	return link[strings.Index(link, "/signin/"):]
}

func invite(t testing.TB, node *testserver.Node, by testserver.Person, team wire.Team) wire.Invite {
	t.Helper()
	made, err := node.Teams.Invite(t.Context(), by.Actor, team.ID)
	require.NoError(t, err)
	return made
}

func waitingMachine(t testing.TB, node *testserver.Node, name string) wire.DeviceCode {
	t.Helper()
	code, err := node.Accounts.StartDevice(t.Context(), name, "127.0.0.1:1")
	require.NoError(t, err)
	return code
}

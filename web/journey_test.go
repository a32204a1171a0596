package web_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestTwoPeopleFormATeamAndARevokedMachineIsCutOff(t *testing.T) {
	t.Parallel()
	node, github := startWithGitHub(t, testenv.Production(t))
	otherNode := node.Peer()
	her, him := newTab(t), newTab(t)
	signIn := func(b *tab, user auth.GitHubUser) {
		github.SignIn(user)
		b.press("Sign in with GitHub")
		b.press("Authorize")
	}

	hers := askToLogIn(t, node, "alice-laptop")
	her.open(hers.VerificationURIComplete)
	signIn(her, auth.GitHubUser{ID: 1, Login: "Alice"})
	her.shows("main", hers.UserCode)
	her.shows("main", "alice-laptop")
	her.press("Approve")
	herToken := collectToken(t, node, hers)

	her.press("Go to your teams")
	her.fill("team_name", "Platform")
	her.press("Create team")
	her.press("Invite people")
	link := evaluate[string](her, `document.querySelector("#created code").textContent`)
	evaluate[bool](her, `!!(window.announced = new Promise((heard) => new MutationObserver(() => heard(announcer.textContent)).observe(announcer, {childList: true})))`)
	her.do(chromedp.Click("#created button"))
	assert.Contains(t, []string{"Copied", "Selected"}, evaluate[string](her, "announced"))

	him.open(link)
	signIn(him, auth.GitHubUser{ID: 2, Login: "bob"})
	him.press("Join as @bob")
	him.press("Open the team")
	assert.Equal(t, node.URL+"/", evaluate[string](him, "document.referrer"), "the invite's code is not passed on")
	her.shows(`#board [data-key="never"]`, "@bob")

	his := askToLogIn(t, node, "bob-desktop")
	him.open(his.VerificationURI)
	him.fill("code", his.UserCode)
	him.press("Continue")
	him.press("Approve")

	herSocket := startAgent(t, otherNode, herToken, "alice-laptop")
	startAgent(t, node, collectToken(t, node, his), "bob-desktop")
	her.shows("#board", "alice-laptop")
	her.shows("#board", "bob-desktop")
	assert.NotContains(t, evaluate[string](her, "board.innerText"), "Never connected")
	her.shows("#created", link) // the page was never reloaded

	her.open(node.URL + "/account")
	her.press("Revoke alice-laptop")
	pressed := time.Now()
	her.do(chromedp.Click(control("Revoke")))
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
	defer cancel()
	var err error
	for err == nil {
		_, _, err = herSocket.Read(ctx)
	}
	assert.EqualValues(t, wire.CloseRevoked, websocket.CloseStatus(err), err)
	t.Logf("the socket on the other node closed %v after the click began", time.Since(pressed))
	her.shows("main", "Access is revoked")

	him.open(node.URL + "/")
	him.press("Platform")
	her.open(evaluate[string](him, "location.href"))
	her.press("Remove @bob")
	her.press("Remove")
	him.shows("main", "you are not in it")
}

func deviceFlow(node *testserver.Node) *oauth2.Config {
	return &oauth2.Config{ClientID: wire.ClientID, Endpoint: oauth2.Endpoint{
		DeviceAuthURL: node.URL + "/oauth/device", TokenURL: node.URL + "/oauth/token", AuthStyle: oauth2.AuthStyleInParams,
	}}
}

func askToLogIn(t *testing.T, node *testserver.Node, machine string) *oauth2.DeviceAuthResponse {
	t.Helper()
	request, err := deviceFlow(node).DeviceAuth(t.Context(), oauth2.SetAuthURLParam("machine", machine))
	require.NoError(t, err)
	return request
}

func collectToken(t *testing.T, node *testserver.Node, request *oauth2.DeviceAuthResponse) string {
	t.Helper()
	request.Interval = 1 // the library waits this many seconds before its first poll
	token, err := deviceFlow(node).DeviceAccessToken(t.Context(), request)
	require.NoError(t, err)
	return token.AccessToken
}

func startAgent(t *testing.T, node *testserver.Node, token, machine string) *websocket.Conn {
	t.Helper()
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}}
	socket, _, err := websocket.Dial(t.Context(), node.URL+"/v1/live", options) //nolint:bodyclose // Dial closes it
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.CloseNow() })
	session := wire.Session{ID: wire.NewID(), Heartbeat: wire.Heartbeat{Machine: machine, Repo: repo("acme/api", "main")}}
	require.NoError(t, wsjson.Write(t.Context(), socket, wire.Up{Hello: &wire.Hello{Protocol: wire.Protocol}}))
	require.NoError(t, wsjson.Write(t.Context(), socket, wire.Up{Session: &session}))
	return socket
}

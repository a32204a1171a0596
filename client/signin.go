package client

import (
	"errors"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"

	"github.com/brainmod/brainmod/client/options"
	"github.com/brainmod/brainmod/internal/wire"
)

// SignIn is a token and the server that issued it. It is the credentials file's format.
type SignIn struct {
	Server   string `json:"server"`
	Token    string `json:"token"`
	Login    string `json:"login,omitempty"`
	Insecure bool   `json:"insecure_http,omitempty"`
}

// SignIn returns this machine's sign-in, which has no Token when it is signed out.
func (m Machine) SignIn() (SignIn, error) {
	if m.Token != "" {
		resolved := m.Options(nil)
		// A mistyped address, or a file that hides it, must not send the token to the default server instead.
		if _, _, err := options.Parse(options.Server, m.Server); err != nil {
			return SignIn{}, wire.Invalid("BRAINMOD_SERVER: %s", err)
		}
		if _, err := m.SavedOptions(); err != nil && m.Server == "" {
			return SignIn{}, err
		}
		return SignIn{Server: resolved.Server, Token: m.Token, Insecure: m.Insecure}.checked()
	}
	var saved SignIn
	if err := readJSON(m.Credentials, &saved); err != nil || saved.Token == "" {
		return SignIn{}, err
	}
	return saved.checked()
}

func (s SignIn) checked() (_ SignIn, err error) {
	if s.Server, err = CheckServer(s.Server, s.Insecure); err != nil {
		return SignIn{}, err
	}
	return s, nil
}

// CheckServer returns a server's address in its usual form, if a token may be sent there.
func CheckServer(typed string, insecure bool) (string, error) {
	server, err := options.ServerURL(typed)
	if err != nil {
		return "", wire.Invalid("the server's address %s", err)
	}
	address, err := url.Parse(server)
	if err != nil {
		return "", err
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	if address.Scheme == "http" && !insecure && !ip.IsLoopback() && address.Hostname() != "localhost" {
		return "", wire.Invalid("%s is not encrypted; use https://, or sign in with --insecure-http (BRAINMOD_INSECURE_HTTP=1)", server)
	}
	return server, nil
}

// For returns a client for the wanted server, or says why this sign-in is no good there.
func (s SignIn) For(wanted string) (*Client, error) {
	switch {
	case s.Token == "":
		return nil, wire.Errorf(http.StatusUnauthorized, wire.CodeSignedOut, "you are signed out; run `brainmod login`")
	case s.Server != wanted:
		return nil, wire.Errorf(http.StatusUnauthorized, "other_server", "your token is for %s, not %s; run `brainmod login`", s.Server, wanted)
	}
	return New(s.Server, s.Token), nil
}

// SaveSignIn signs this machine in. A running daemon notices by itself.
func (m Machine) SaveSignIn(signIn SignIn) error {
	if err := writeJSON(m.Credentials, signIn); err != nil {
		return err
	}
	return writeJSON(m.lastServerFile(), signIn.Server)
}

// SignOut deletes the credentials. The server's address is remembered for the next sign-in.
func (m Machine) SignOut() error {
	if err := os.Remove(m.Credentials); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (m Machine) lastServerFile() string { return filepath.Join(m.Home, "last-server.json") }

func (m Machine) lastServer() string {
	var saved SignIn
	if readJSON(m.Credentials, &saved) != nil || saved.Server == "" {
		_ = readJSON(m.lastServerFile(), &saved.Server) // only a convenience
	}
	return saved.Server
}

package server

import (
	"errors"
	"log/slog"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/quota"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/notes/meaning"
)

// Config is what an operator sets.
type Config struct {
	PublicURL  string         `env:"BRAINMOD_PUBLIC_URL" placeholder:"URL" help:"The address at which people reach this server (default: the one it listens on)."`
	Store      store.Config   `embed:""`
	SignIn     SignInConfig   `embed:""`
	Limits     quota.Limits   `embed:"" prefix:"limit-"`
	Slack      SlackConfig    `embed:""`
	Embeddings meaning.Config `embed:"" prefix:"embeddings-"`

	ProxyHeader    string        `env:"BRAINMOD_PROXY_HEADER" placeholder:"NAME" help:"The header in which your proxy gives the caller's address, such as X-Forwarded-For (default: trust none)."`
	MaxConnections int           `env:"BRAINMOD_MAX_CONNECTIONS" default:"4096" help:"Open connections, apart from live sockets; 0 is no limit."`
	Drain          time.Duration `env:"BRAINMOD_DRAIN" default:"0s" help:"How long to go on serving after a signal to stop, while /readyz fails."`
	Downloads      string        `env:"BRAINMOD_DOWNLOADS" placeholder:"DIR" type:"path" default:"" help:"A folder of release archives to offer (default: offer this program)."`

	Now func() time.Time `kong:"-"`
	Log *slog.Logger     `kong:"-"`
}

// check puts the settings in their usual form, or names the one that is wrong.
func (c *Config) check() (err error) {
	c.ProxyHeader = strings.TrimSpace(c.ProxyHeader)
	switch {
	case !regexp.MustCompile(`^[\w-]*$`).MatchString(c.ProxyHeader), strings.EqualFold(c.ProxyHeader, "Forwarded"):
		return errors.New("BRAINMOD_PROXY_HEADER: expected the name of a header that holds addresses alone, such as X-Forwarded-For")
	case c.MaxConnections < 0:
		return errors.New("BRAINMOD_MAX_CONNECTIONS cannot be negative")
	case c.Drain < 0:
		return errors.New("BRAINMOD_DRAIN cannot be negative")
	}
	c.PublicURL, err = origin(c.PublicURL)
	return err
}

// origin reads the public URL. What it returns is safe between quotes in a page or a script.
func origin(typed string) (string, error) {
	typed = strings.ToLower(strings.TrimRight(strings.TrimSpace(typed), "/"))
	address, err := url.Parse(typed)
	if err != nil || address.Hostname() == "" || !regexp.MustCompile(`^https?://([\w.-]+|\[[0-9a-f:.]+\])(:\d+)?$`).MatchString(typed) {
		return "", errors.New("BRAINMOD_PUBLIC_URL: expected a URL with no path, such as https://brainmod.example.com")
	}
	// A browser leaves these out of its Origin header.
	return strings.TrimSuffix(typed, map[string]string{"http": ":80", "https": ":443"}[address.Scheme]), nil
}

// PublicURL is the address that the server puts in its links.
func (s *Server) PublicURL() string { return s.config.PublicURL }

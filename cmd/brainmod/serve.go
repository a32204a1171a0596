package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/build"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/server"
)

type serveCmd struct {
	Listen string        `env:"BRAINMOD_LISTEN" default:"127.0.0.1:7420" help:"The address to listen on."`
	Config server.Config `embed:""`

	MetricsListen string     `env:"BRAINMOD_METRICS_LISTEN" placeholder:"ADDRESS" help:"Serve Prometheus metrics at /metrics on this address."`
	LogLevel      slog.Level `env:"BRAINMOD_LOG_LEVEL" default:"info" help:"debug, which logs every request; info, warn or error."`
	LogJSON       bool       `env:"BRAINMOD_LOG_JSON" help:"Log JSON in place of key=value."`
}

func (c serveCmd) Run(app *app) error {
	listener, err := listen("BRAINMOD_LISTEN", c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	config := c.Config
	if config.PublicURL == "" {
		if listener.Addr().(*net.TCPAddr).IP.IsUnspecified() {
			return errors.New("BRAINMOD_LISTEN is every interface, so set BRAINMOD_PUBLIC_URL to the address that people will use")
		}
		config.PublicURL = "http://" + listener.Addr().String()
	}
	config.Now, config.Log = time.Now, c.logger(app)
	store.LogRedisTo(config.Log)
	node, err := server.New(app.ctx, config)
	if err != nil {
		return err
	}
	defer node.Close()
	if c.MetricsListen != "" {
		private, err := listen("BRAINMOD_METRICS_LISTEN", c.MetricsListen)
		if err != nil {
			return err
		}
		node.ServeMetrics(private)
	}

	config.Log.Info("serving", "version", build.Version(), "listen", listener.Addr().String())
	fmt.Fprintln(app.stdout, "brainmod is serving", node.PublicURL())
	if link, err := node.FirstLink(app.ctx); err != nil {
		return err
	} else if link != "" {
		fmt.Fprintln(app.stdout, "Sign in within 15 minutes, once, at", link)
	}
	return node.Serve(app.ctx, listener)
}

func (c serveCmd) logger(app *app) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogJSON {
		return slog.New(slog.NewJSONHandler(app.stderr, options))
	}
	return slog.New(slog.NewTextHandler(app.stderr, options))
}

func listen(variable, address string) (net.Listener, error) {
	// To net.Listen, no address means any port on every interface.
	if address = strings.TrimSpace(address); address == "" {
		return nil, fmt.Errorf("%s is empty; expected HOST:PORT", variable)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	return listener, nil
}

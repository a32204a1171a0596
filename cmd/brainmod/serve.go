package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/brainmod/brainmod/server"
)

type serveCmd struct {
	Listen        string        `env:"BRAINMOD_LISTEN" default:"127.0.0.1:7420" help:"The address to listen on."`
	MetricsListen string        `env:"BRAINMOD_METRICS_LISTEN" placeholder:"ADDRESS" help:"Serve Prometheus metrics at /metrics on this address."`
	Config        server.Config `embed:""`
}

func (c serveCmd) Run(app *app) error {
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("BRAINMOD_LISTEN: %w", err)
	}
	defer listener.Close()
	config := c.Config
	config.PublicURL = cmp.Or(config.PublicURL, "http://"+listener.Addr().String())
	config.Now, config.Log = time.Now, slog.New(slog.NewTextHandler(app.stderr, nil))
	node, err := server.New(app.ctx, config)
	if err != nil {
		return err
	}
	defer node.Close()
	if c.MetricsListen != "" {
		private, err := net.Listen("tcp", c.MetricsListen)
		if err != nil {
			return fmt.Errorf("BRAINMOD_METRICS_LISTEN: %w", err)
		}
		metrics := &http.Server{Handler: node.Metrics(), ReadHeaderTimeout: 10 * time.Second}
		defer metrics.Close()
		go metrics.Serve(private) //nolint:errcheck // it ends with Close
	}
	fmt.Fprintln(app.stdout, "brainmod is serving", config.PublicURL)
	if link, err := node.FirstLink(app.ctx); err != nil {
		return err
	} else if link != "" {
		fmt.Fprintln(app.stdout, "Sign in within 15 minutes, once, at", link)
	}

	front := &http.Server{Handler: node, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- front.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-app.ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Second)
	defer cancel()
	return errors.Join(front.Shutdown(ctx), front.Close())
}

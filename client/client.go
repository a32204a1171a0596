// Package client calls a brainmod server, and knows which server and token this machine uses.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
)

// Client calls one server with one token.
type Client struct {
	Server string // the base URL, with no trailing slash
	Token  string
	HTTP   *http.Client
	// Name stands for Server in errors, if it is set.
	Name string
}

// New returns a client that follows no redirect, so that its token reaches only server.
func New(server, token string) *Client {
	return &Client{Server: server, Token: token, HTTP: &http.Client{
		Timeout:       30 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Do sends in as JSON and decodes the answer into out; either may be nil. A
// refusal is a *wire.Error, and any other error means that the call may or may not have applied.
func (c *Client) Do(ctx context.Context, method, path string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.Server+path, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return c.Unreachable(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return c.Refusal(response)
	}
	if out == nil || response.StatusCode == http.StatusNoContent {
		return nil
	}
	if err := json.NewDecoder(response.Body).Decode(out); err != nil {
		return fmt.Errorf("%s did not answer as a brainmod server does: %w", c.Server, err)
	}
	return nil
}

// Unreachable words a failed connection. It leaves out the layers that repeat the
// address, not least because the URL's path may hold an invite code.
func (c *Client) Unreachable(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err
	}
	if system, ok := errors.AsType[*os.SyscallError](err); ok {
		err = system.Err
	}
	return fmt.Errorf("cannot reach %s: %w", cmp.Or(c.Name, c.Server), err)
}

// Refusal reads the problem in a failed response. An answer from a proxy or some
// other program is never taken for the server's own refusal.
func (c *Client) Refusal(response *http.Response) error {
	var problem wire.Error
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem) != nil || problem.Code == "" {
		return fmt.Errorf("%s answered %q, which is not a brainmod server's answer", c.Server, response.Status)
	}
	return &problem
}

// Call is Do for a route that answers with a T.
func Call[T any](ctx context.Context, c *Client, method, path string, in any) (T, error) {
	var out T
	err := c.Do(ctx, method, path, in, &out)
	return out, err
}

// Me returns the person behind the token.
func (c *Client) Me(ctx context.Context) (wire.Me, error) {
	return Call[wire.Me](ctx, c, http.MethodGet, "/v1/me", nil)
}

// Sessions returns the live sessions that the person can see.
func (c *Client) Sessions(ctx context.Context) ([]wire.Session, error) {
	roster, err := Call[wire.Sessions](ctx, c, http.MethodGet, "/v1/sessions", nil)
	return roster.Sessions, err
}

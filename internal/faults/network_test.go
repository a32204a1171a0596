package faults

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
)

// cable is a link that a test can cut, slow or silence.
type cable struct {
	t                 *testing.T
	address, upstream string
	proxy             *toxiproxy.Proxy
}

func layCable(t *testing.T, upstream string) *cable {
	c := &cable{t: t, address: testenv.Address(t), upstream: upstream}
	c.mend()
	t.Cleanup(c.cut)
	return c
}

func (c *cable) cut() {
	if c.proxy != nil {
		c.proxy.Stop()
	}
}

// mend ends every fault, and with them the connections that were open.
func (c *cable) mend() {
	c.cut()
	c.proxy = toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), "cable", c.address, c.upstream)
	require.NoError(c.t, c.proxy.Start())
}

// delay slows one direction: upstream or downstream.
func (c *cable) delay(stream string, millis int) {
	c.poison(fmt.Sprintf(`{"type": "latency", "stream": %q, "attributes": {"latency": %d}}`, stream, millis))
}

// silence swallows one direction and closes nothing.
func (c *cable) silence(stream string) {
	c.poison(fmt.Sprintf(`{"type": "timeout", "stream": %q}`, stream))
}

func (c *cable) poison(toxic string) {
	_, err := c.proxy.Toxics.AddToxicJson(strings.NewReader(toxic))
	require.NoError(c.t, err)
}

// balance returns the URL of a load balancer that gives each request to the next node that accepts it.
func balance(t *testing.T, nodes []*node) string {
	var turn atomic.Int64
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		first := int(turn.Add(1))
		for i := range nodes {
			if conn, err := new(net.Dialer).DialContext(ctx, network, nodes[(first+i)%len(nodes)].address); err == nil {
				return conn, nil
			}
		}
		return nil, errors.New("no node is up")
	}
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", r.In.Host },
		Transport:    &http.Transport{DialContext: dial, DisableKeepAlives: true},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(front.Close)
	return front.URL
}

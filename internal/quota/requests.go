package quota

import (
	"context"
	_ "embed"
	"net/netip"
	"time"
)

// A request waits this long on a hung Redis, and then goes uncounted.
const redisPatience = time.Second

//go:embed window.lua
var windowLua string

// Request counts one request against a person, or refuses with 429.
func (q *Quota) Request(ctx context.Context, person string) error {
	return q.count(ctx, "quota:person:"+person, q.requests)
}

// Address counts one request made before sign-in, or refuses with 429. remote is a
// request's RemoteAddr, with or without a port.
func (q *Quota) Address(ctx context.Context, remote string) error {
	return q.count(ctx, "quota:address:"+Network(remote), q.address)
}

// Network is what counts as one caller: an IPv4 address, or the /64 that an IPv6 host can pick from at will.
func Network(remote string) string {
	address, err := netip.ParseAddr(remote)
	if err != nil {
		withPort, err := netip.ParseAddrPort(remote)
		if err != nil {
			return "unknown"
		}
		address = withPort.Addr()
	}
	if address = address.Unmap(); address.Is4() || address.IsLoopback() {
		return address.String()
	}
	return netip.PrefixFrom(address, 64).Masked().String()
}

// count admits the request when Redis fails: a limit is no reason to stop work, and /readyz reports the failure.
func (q *Quota) count(ctx context.Context, key string, rule rule) error {
	if rule.limit == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, redisPatience)
	defer cancel()
	wait, err := q.script.Run(ctx, q.redis, []string{key}, q.now().UnixMilli(), rule.window.Milliseconds(), rule.limit).Int64()
	if err == nil && wait > 0 {
		return rule.refuse(time.Duration(wait) * time.Millisecond)
	}
	return nil
}

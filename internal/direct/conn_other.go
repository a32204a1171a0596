//go:build !linux

package direct

import "net"

func wrap(conn net.Conn) net.Conn { return conn }

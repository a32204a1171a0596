//go:build !linux

package live

import (
	"io"
	"net"
)

func direct(conn net.Conn) io.ReadWriter { return conn }

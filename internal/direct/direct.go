// Package direct reads and writes TCP connections without telling Go's scheduler.
// The calls never block, yet each announced one wakes the runtime's monitor thread,
// which on a server that is idle between frames costs more than the call itself.
package direct

import "net"

// Conn returns conn for one reader and one writer at a time. Anything but plain TCP on Linux is returned as it is.
func Conn(conn net.Conn) net.Conn { return wrap(conn) }

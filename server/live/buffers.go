package live

import (
	"bufio"
	"bytes"
	"net"
	"net/http"
	"sync"
)

// A socket's own buffers hold a change of status and a frame's header. Larger data passes them by.
const (
	readBuffer  = 384
	writeBuffer = 16
	maxPooled   = 64 << 10
)

var buffers sync.Pool

func borrowBuffer() *bytes.Buffer {
	if buffer, ok := buffers.Get().(*bytes.Buffer); ok {
		return buffer
	}
	return new(bytes.Buffer)
}

func returnBuffer(buffer *bytes.Buffer) {
	if buffer.Cap() <= maxPooled {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

// slimHijacker hands the WebSocket library small buffers in place of net/http's 4 KiB pair.
type slimHijacker struct {
	http.ResponseWriter
	out *gatherer
}

func (h slimHijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, large, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	reader := large.Reader
	if reader.Buffered() == 0 {
		reader = bufio.NewReaderSize(conn, readBuffer)
	}
	h.out.conn = conn
	return conn, bufio.NewReadWriter(reader, bufio.NewWriterSize(h.out, writeBuffer)), nil
}

// gatherer makes one write of the pieces in which a small buffer passes on a frame.
type gatherer struct {
	conn net.Conn

	mu       sync.Mutex // the library also writes control frames, from other goroutines
	gathered *bytes.Buffer
}

func (g *gatherer) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.gathered != nil {
		return g.gathered.Write(p)
	}
	return g.conn.Write(p)
}

func (g *gatherer) begin() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.gathered = borrowBuffer()
}

func (g *gatherer) end() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, err := g.conn.Write(g.gathered.Bytes())
	returnBuffer(g.gathered)
	g.gathered = nil
	return err
}

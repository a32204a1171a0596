package live

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/coder/websocket"

	"github.com/brainmod/brainmod/internal/direct"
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

// transport is the connection under a WebSocket, with small buffers in place of net/http's 4 KiB pair.
type transport struct {
	conn   net.Conn
	source io.Reader
	reader *bufio.Reader

	mu sync.Mutex // the library writes control frames too, from the reader's goroutine
	// gathered makes one write of the pieces in which a small buffer passes on a frame.
	gathered *bytes.Buffer
}

// hijacker gives the WebSocket library a transport.
type hijacker struct {
	http.ResponseWriter
	into *transport
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, large, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	t := h.into
	t.conn = direct.Conn(conn)
	t.reader, t.source = bufio.NewReaderSize(nil, readBuffer), t.conn
	// net/http may have read the start of a quick client's first frame.
	if early, _ := large.Peek(large.Reader.Buffered()); len(early) > 0 {
		t.source = io.MultiReader(bytes.NewReader(bytes.Clone(early)), t.conn)
	}
	return conn, bufio.NewReadWriter(t.reader, bufio.NewWriterSize(t, writeBuffer)), nil
}

// accept upgrades a request over this transport.
func (t *transport) accept(w http.ResponseWriter, r *http.Request) (*websocket.Conn, error) {
	conn, err := websocket.Accept(hijacker{w, t}, r, nil)
	if err == nil {
		t.reader.Reset(t.source) // the library points it at the bare connection
	}
	return conn, err
}

func (t *transport) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.gathered != nil {
		return t.gathered.Write(p)
	}
	return t.conn.Write(p)
}

func (t *transport) gather() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.gathered = borrowBuffer()
}

func (t *transport) send() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, err := t.conn.Write(t.gathered.Bytes())
	returnBuffer(t.gathered)
	t.gathered = nil
	return err
}

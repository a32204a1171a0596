package main

import (
	"bytes"
	"context"
	"sync"

	"github.com/coder/websocket"
)

// socket is what the two products' links share: a connection, its reader and its first failure.
type socket struct {
	conn   *websocket.Conn
	kind   websocket.MessageType
	buffer bytes.Buffer

	once    sync.Once
	failure error
}

func dial(ctx context.Context, url string, kind websocket.MessageType, options *websocket.DialOptions) (*socket, error) {
	conn, _, err := websocket.Dial(ctx, url, options) //nolint:bodyclose // the library does
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	return &socket{conn: conn, kind: kind}, nil
}

func (s *socket) write(frame []byte) error {
	err := s.conn.Write(context.Background(), s.kind, frame)
	if err != nil {
		s.fail(err)
	}
	return err
}

// next returns a frame that is valid until the next call.
func (s *socket) next(ctx context.Context) ([]byte, error) {
	_, frame, err := s.conn.Reader(ctx)
	if err != nil {
		return nil, err
	}
	if s.buffer.Reset(); s.buffer.Cap() > 16<<10 {
		s.buffer = bytes.Buffer{}
	}
	_, err = s.buffer.ReadFrom(frame)
	return s.buffer.Bytes(), err
}

// until hands frames to take, until it is done or fails.
func (s *socket) until(ctx context.Context, take func([]byte) (done bool, err error)) error {
	for {
		frame, err := s.next(ctx)
		done := false
		if err == nil {
			done, err = take(frame)
		}
		if err != nil {
			s.fail(err)
		}
		if done || err != nil {
			return err
		}
	}
}

func (s *socket) fail(err error) {
	s.once.Do(func() {
		s.failure = err
		s.conn.CloseNow() //nolint:errcheck // it is over either way
	})
}

func (s *socket) close() error {
	s.fail(nil)
	return s.failure
}

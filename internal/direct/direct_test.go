package direct_test

import (
	"bytes"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/direct"
)

func TestAConnKeepsDeadlinesAndCarriesMoreThanTheKernelBuffers(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	far, err := listener.Accept()
	require.NoError(t, err)
	defer far.Close()
	near, far = direct.Conn(near), direct.Conn(far)

	require.NoError(t, far.SetReadDeadline(time.Now()))
	_, err = far.Read(make([]byte, 1))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	require.NoError(t, far.SetReadDeadline(time.Time{}))

	sent := bytes.Repeat([]byte("1234567"), 2<<20)
	go func() {
		defer near.Close()
		_, err := near.Write(sent)
		assert.NoError(t, err)
	}()
	received, err := io.ReadAll(far)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(sent, received))
}

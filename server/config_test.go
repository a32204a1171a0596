package server

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPublicURLIsReadAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{"https://brain.example", " HTTPS://Brain.Example/\r\n", "https://brain.example:443"} {
		read, err := origin(typed)
		require.NoError(t, err)
		assert.Equal(t, "https://brain.example", read)
	}
}

func FuzzAPublicURLIsSafeInAScript(f *testing.F) {
	for _, seed := range []string{"https://a.example", "http://[::1]:7420/", "https://a'$(id)'.example", "http://a\nb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if read, err := origin(typed); err == nil {
			assert.False(t, strings.ContainsAny(read, "'\"`$\\;&|<> \t\r\n‘’"), read)
		}
	})
}

func FuzzACallerCannotChooseTheirAddress(f *testing.F) {
	for _, seed := range []string{"", "198.51.100.1", "[::1]:80,", "fe80::1%x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, sent string) {
		forwardedFor([]string{sent})
		address, _ := forwardedFor([]string{sent, sent + ", 192.0.2.1"})
		assert.Equal(t, netip.MustParseAddr("192.0.2.1"), address)
	})
}

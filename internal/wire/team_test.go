package wire_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/brainmod/brainmod/internal/wire"
)

var pastedCodes = map[string]string{ // and the server that each names
	"abcd2345":                                    "",
	"\ufeff ABCD-2345\r\n":                        "",
	"`abcd 2345`.":                                "",
	"team.example/join/abcd2345":                  "",
	"https://team.example/join/abcd2345":          "https://team.example",
	"<https://team.example/join/ABCD2345/>.":      "https://team.example",
	"“https://team.example/join/abcd\n2345”":      "https://team.example",
	"https://team.example/join/abcd2345/?utm=x":   "https://team.example",
	"https://team.example/join/abcd2345#top":      "https://team.example",
	"http://[::1]:7420/brain/join/abcd2345":       "http://[::1]:7420/brain",
	"https://good.example@bad.example/j/abcd2345": "https://bad.example",
	"https://team.example/device?code=ABCD-2345.": "https://team.example",
}

func TestACodeIsReadAsPeoplePasteIt(t *testing.T) {
	t.Parallel()
	for pasted, want := range pastedCodes {
		code, server := wire.ParseCode(pasted)
		assert.Equal(t, "abcd2345", code, pasted)
		assert.Equal(t, want, server, pasted)
	}
}

func FuzzParseCode(f *testing.F) {
	for pasted := range pastedCodes {
		f.Add(pasted)
	}
	f.Fuzz(func(t *testing.T, pasted string) {
		code, _ := wire.ParseCode(pasted)
		assert.NotRegexp(t, `[^\pL\pN]`, code)
		again, server := wire.ParseCode(code)
		assert.Equal(t, code, again)
		assert.Empty(t, server)
	})
}

package live

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/brainmod/brainmod/internal/wire"
)

func FuzzAFrameIsReadOrRefusedAsInvalid(f *testing.F) {
	for _, frame := range []string{`{}`, `null`, `{"seq":1,"end":"a"}`, `{"session":{"id":"a","files":[{}]}}`, `{"claim":[]}`, "\xff"} {
		f.Add([]byte(frame))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		if _, err := decode(frame); err != nil {
			assert.True(t, wire.HasCode(err, wire.CodeInvalid))
		}
	})
}

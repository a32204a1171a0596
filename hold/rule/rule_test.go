package rule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/brainmod/brainmod/hold/rule"
)

func TestDecide(t *testing.T) {
	t.Parallel()
	now := time.Now()
	touch := func(session, file string, minutes time.Duration) rule.Touch {
		return rule.Touch{Session: session, File: file, At: now.Add(-minutes * time.Minute)}
	}
	noticed := func(touch rule.Touch) rule.Touch { touch.Noticed = true; return touch }
	ended := func(touch rule.Touch) rule.Touch { touch.Ended = true; return touch }

	for name, c := range map[string]struct {
		touches      []rule.Touch
		holds, warns []int
	}{
		"others hold, newest first":       {touches: []rule.Touch{touch("x", "a", 9), touch("y", "b", 1)}, holds: []int{1, 0}},
		"another file holds nothing":      {touches: []rule.Touch{touch("x", "c", 1)}},
		"a hold ends with the window":     {touches: []rule.Touch{touch("x", "a", 10)}},
		"my touch frees only its file":    {touches: []rule.Touch{touch("x", "a", 1), touch("x", "b", 1), touch("me", "a", 9)}, holds: []int{1}},
		"my old touch frees nothing":      {touches: []rule.Touch{touch("x", "a", 1), touch("me", "a", 11)}, holds: []int{0}},
		"my noticed change frees nothing": {touches: []rule.Touch{touch("x", "a", 1), noticed(touch("me", "a", 0))}, holds: []int{0}},
		"ended and noticed only warn":     {touches: []rule.Touch{ended(touch("x", "a", 2)), noticed(touch("y", "a", 1))}, warns: []int{1, 0}},
		"my touch silences its warnings":  {touches: []rule.Touch{ended(touch("x", "a", 2)), touch("me", "a", 1)}},
	} {
		holds, warns := rule.Decide("me", []string{"a", "b"}, c.touches, 10*time.Minute, now)
		assert.Equal(t, c.holds, holds, name)
		assert.Equal(t, c.warns, warns, name)
	}
}

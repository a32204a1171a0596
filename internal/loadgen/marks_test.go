package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheAuditFailsOnALostDoubledLeakedOrLateChange(t *testing.T) {
	t.Parallel()
	people := inTeams("p", 3, 2)
	play := func(deliver func(first, second []byte, ledgers []*ledger)) delivery {
		// Ledgers whose clocks differ stand for time passing.
		epoch := time.Now().Add(-time.Hour)
		ledgers := []*ledger{{index: 0, epoch: epoch}, {index: 1, epoch: epoch.Add(time.Minute)}, {index: 2, epoch: epoch}}
		first := []byte(`{"status":"` + ledgers[0].mark() + `"}`)
		ledgers[0].epoch = epoch.Add(-time.Second)
		deliver(first, []byte(`{"hash":"`+ledgers[0].mark()+`"}`), ledgers)
		return audit(ledgers, teammates(people))
	}
	assert.True(t, play(func(a, b []byte, l []*ledger) { l[1].read(append(a, b...)); l[0].read(a) }).verified())
	assert.Equal(t, 1, play(func(a, _ []byte, l []*ledger) { l[1].read(a) }).Wrong)
	assert.Equal(t, 1, play(func(a, _ []byte, l []*ledger) { l[1].read(append(a, a...)) }).Wrong)
	assert.Equal(t, 1, play(func(a, b []byte, l []*ledger) { l[1].read(append(a, b...)); l[2].read(a) }).Wrong)
	assert.Equal(t, 2, play(func(a, b []byte, l []*ledger) {
		l[1].epoch = l[1].epoch.Add(-time.Hour)
		l[1].read(append(a, b...))
	}).Late)
}

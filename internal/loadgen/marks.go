package main

import (
	"bytes"
	"fmt"
	"strconv"
	"sync"
	"time"
)

// promptly is how soon every teammate must see a change.
const promptly = time.Second

// A change's status or file hash is a mark: "fff", its sender and when it was
// sent, in hex. So one search of a frame's bytes verifies either protocol.
const (
	markPrefix = `"fff`
	markLength = 13
	timeBits   = 32
)

// tally is a count of marks, and a sum that tells a doubled one from a lost one.
type tally struct{ count, sum uint64 }

// ledger is what one connection sent and saw.
type ledger struct {
	index int
	epoch time.Time

	mu         sync.Mutex
	sent, seen tally
	late       int
	slowest    time.Duration
}

// mark returns a new mark, and counts it as sent.
func (l *ledger) mark() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	value := uint64(l.index)<<timeBits | uint64(time.Since(l.epoch).Milliseconds())
	l.sent.count++
	l.sent.sum += value
	return fmt.Sprintf("fff%0*x", markLength, value)
}

// read counts the marks of others in a frame.
func (l *ledger) read(frame []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		_, rest, found := bytes.Cut(frame, []byte(markPrefix))
		if frame = rest; !found || len(rest) <= markLength {
			return
		}
		value, err := strconv.ParseUint(string(rest[:markLength]), 16, 64)
		if err != nil || rest[markLength] != '"' || int(value>>timeBits) == l.index {
			continue
		}
		l.seen.count++
		l.seen.sum += value
		delay := time.Since(l.epoch) - time.Duration(uint32(value))*time.Millisecond
		if l.slowest = max(l.slowest, delay); delay > promptly {
			l.late++
		}
	}
}

// delivery says how well changes reached teammates.
type delivery struct {
	Changes    uint64  `json:"changes"`
	Deliveries uint64  `json:"deliveries"`
	Late       int     `json:"late"`
	SlowestMS  float64 `json:"slowest_ms"`
	// Wrong counts connections that did not see exactly their teammates' changes.
	Wrong int `json:"wrong"`
}

func (d delivery) verified() bool { return d.Changes > 0 && d.Late == 0 && d.Wrong == 0 }

// audit compares what each connection saw with what its teammates sent. Sending must have stopped.
func audit(ledgers []*ledger, teammates []map[int]bool) (d delivery) {
	for i, l := range ledgers {
		var due tally
		for other := range teammates[i] {
			due.count += ledgers[other].sent.count
			due.sum += ledgers[other].sent.sum
		}
		l.mu.Lock()
		if l.seen != due {
			d.Wrong++
		}
		d.Changes += l.sent.count
		d.Deliveries += l.seen.count
		d.Late += l.late
		d.SlowestMS = max(d.SlowestMS, millis(l.slowest))
		l.mu.Unlock()
	}
	return d
}

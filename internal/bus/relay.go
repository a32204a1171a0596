package bus

import (
	"bytes"
	"context"
	"encoding/gob"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	batchEvery = 50 * time.Millisecond
	// A quiet node still sends empty batches, whose numbers reveal a lost last one.
	beaconEvery = 5 * time.Second
)

// batch travels as the sender's node id followed by this, in gob.
type batch struct {
	Seq    uint64
	Events []Event
}

// Run relays events to and from other nodes until ctx ends, then sends what is left.
func (b *Bus) Run(ctx context.Context) {
	var receiving sync.WaitGroup
	defer receiving.Wait()
	receiving.Go(func() { b.receive(ctx) })

	beacon := time.Tick(beaconEvery)
	for seq := uint64(1); ; seq++ {
		select {
		case <-b.wake:
		case <-beacon:
		case <-ctx.Done():
			b.send(context.WithoutCancel(ctx), seq)
			return
		}
		b.send(context.WithoutCancel(ctx), seq)
		time.Sleep(batchEvery)
	}
}

// channel names the database, because pub/sub is shared by all of a Redis's databases.
func (b *Bus) channel() string { return "brainmod:bus:" + strconv.Itoa(b.redis.Options().DB) }

func (b *Bus) send(ctx context.Context, seq uint64) {
	b.mu.Lock()
	events := b.unsent
	b.unsent = nil
	b.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	message := bytes.NewBufferString(b.node)
	err := gob.NewEncoder(message).Encode(batch{Seq: seq, Events: events})
	if err == nil {
		err = b.redis.Publish(ctx, b.channel(), message.Bytes()).Err()
	}
	if err != nil && len(events) > 0 {
		b.log.Warn("events did not reach other nodes, which will resync", "events", len(events), "error", err)
	}
}

func (b *Bus) receive(ctx context.Context) {
	subscription := b.redis.Subscribe(ctx, b.channel())
	defer subscription.Close()
	incoming := subscription.ChannelWithSubscriptions(redis.WithChannelSize(1000))

	var subscribed time.Time
	lastSeq := map[string]uint64{}
	for {
		select {
		case <-ctx.Done():
			return
		case received := <-incoming:
			message, ok := received.(*redis.Message)
			if !ok { // subscribed, perhaps again
				subscribed = time.Now()
				clear(lastSeq)
				b.missed()
				continue
			}
			node, next, ok := b.decode(message.Payload)
			if !ok {
				continue
			}
			last, known := lastSeq[node]
			lastSeq[node] = next.Seq
			// Nodes that were running before we subscribed are first heard mid-sequence.
			elder := !known && time.Since(subscribed) < 2*beaconEvery
			if next.Seq != last+1 && !elder {
				b.missed()
			}
			b.deliver(next.Events)
		}
	}
}

// decode reads another node's batch.
func (b *Bus) decode(payload string) (node string, next batch, ok bool) {
	if len(payload) < len(b.node) || strings.HasPrefix(payload, b.node) {
		return "", next, false
	}
	if err := gob.NewDecoder(strings.NewReader(payload[len(b.node):])).Decode(&next); err != nil {
		b.log.Warn("unreadable batch on the bus", "error", err)
		return "", next, false
	}
	return strings.Clone(payload[:len(b.node)]), next, true
}

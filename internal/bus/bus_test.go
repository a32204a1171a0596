package bus_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/bus"
	"github.com/brainmod/brainmod/internal/testenv"
)

type node struct {
	*bus.Bus
	heard, missed atomic.Int32
}

func start(t *testing.T, options *redis.Options) *node {
	client := redis.NewClient(options)
	n := &node{Bus: bus.New(client, testenv.Log(t))}
	n.Listen(bus.Listener{
		Deliver: func(events []bus.Event) { n.heard.Add(int32(len(events))) },
		Missed:  func() { n.missed.Add(1) },
	})
	var running sync.WaitGroup
	running.Go(func() { n.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		client.Close()
	})
	reaches(t, &n.missed, 1) // subscribed
	return n
}

func reaches(t *testing.T, count *atomic.Int32, want int32) {
	t.Helper()
	testenv.Eventually(t, func(t require.TestingT) { require.Equal(t, want, count.Load()) })
}

func TestANodeHearsEachEventOnceAndIsToldOfLostOnes(t *testing.T) {
	t.Parallel()
	address := testenv.StartRedis(t).Address
	admin := redis.NewClient(&redis.Options{Addr: address})
	defer admin.Close()
	permit := func(rules ...any) {
		require.NoError(t, admin.Do(t.Context(), append([]any{"ACL", "SETUSER", "sender"}, rules...)...).Err())
	}
	permit("on", ">secret", "allchannels", "+@all")
	sender := start(t, &redis.Options{Addr: address, Username: "sender", Password: "secret"})
	receiver, elsewhere := start(t, &redis.Options{Addr: address}), start(t, &redis.Options{Addr: address, DB: 1})

	sender.Publish(bus.Event{})
	assert.EqualValues(t, 1, sender.heard.Load(), "its own node hears at once")
	reaches(t, &receiver.heard, 1)

	permit("-publish")
	sender.Publish(bus.Event{})
	testenv.Eventually(t, func(t require.TestingT) { require.NotEmpty(t, admin.ACLLog(context.Background(), 1).Val()) })
	permit("+publish")
	sender.Publish(bus.Event{})
	reaches(t, &receiver.missed, 2)

	assert.EqualValues(t, 3, sender.heard.Load())
	assert.Zero(t, elsewhere.heard.Load(), "another database is another deployment")
}

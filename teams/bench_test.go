package teams_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
)

// BenchmarkALargeTeam works over HTTP in a team of 500, one of whom has 10,000 messages waiting.
func BenchmarkALargeTeam(b *testing.B) {
	for name, stores := range map[string]func(testing.TB) store.Config{"embedded": testenv.Embedded, "production": testenv.Production} {
		b.Run(name, func(b *testing.B) {
			node, ctx := testserver.Start(b, stores(b)), b.Context()
			var people []testserver.Person
			for i := range 500 {
				people = append(people, node.Person(fmt.Sprint("p", i)))
			}
			owner, busy := people[0], people[1]
			node.Team("large", owner, people[1:]...)
			for i := range 10_000 {
				to := "@p1"
				if i%100 == 0 {
					to = "#large"
				}
				send(b, people[2+i%498], to, "I am changing the invoice model; please leave it alone for an hour.")
			}
			measure := func(name string, call func() error) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						require.NoError(b, call())
					}
				})
			}
			measure("send to one", func() error { send(b, owner, "@p2", "hello"); return nil })
			measure("send to 499", func() error { send(b, owner, "#large", "hello"); return nil })
			measure("members", func() error { _, err := owner.Members(ctx, "large"); return err })
			measure("inbox", func() error { _, err := busy.Inbox(ctx, false); return err })
			measure("waiting", func() error { _, err := busy.Inbox(ctx, true); return err })
			measure("take", func() error { _, err := busy.TakeMessages(ctx, "s", ""); return err })
			measure("take nothing", func() error { _, err := owner.TakeMessages(ctx, "s", ""); return err })

			b.ResetTimer()
			require.NoError(b, owner.DeleteTeam(ctx, "large"))
			b.Log("deleting the team took", b.Elapsed())
		})
	}
}

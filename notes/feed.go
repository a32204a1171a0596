package notes

import (
	"context"
	"fmt"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

const feedPage = 1000

// A cursor says that its holder has a brain's changes up to seq, from a history
// whose write number head had this stamp.
type cursor struct {
	seq, head int64
	stamp     string
}

const cursorFormat = "%d %d %s"

// feed gives up to limit changes of a brain, and reports whether there may be
// more. With a cursor that is not from this history, it starts again.
func (n *Notes) feed(ctx context.Context, b brain, after string, limit int) (feed wire.Brain, more bool, err error) {
	feed = wire.Brain{ID: b.id, TeamName: b.team.Name, Owner: b.owner, Cursor: after}
	at, valid, latest, err := n.checkCursor(ctx, b, after)
	if latest || err != nil {
		return feed, false, err
	}
	feed.Reset = !valid

	// One statement, so that a note that is being forgotten is in one table or the other.
	rows, err := store.All(ctx, n.db, (*row).columns, `
		SELECT * FROM (
			SELECT n.seq, n.id, n.body, COALESCE(p.login, '') FROM `+notesAndAuthors+`
			WHERE n.brain_id = $1 AND n.seq > $2 ORDER BY n.seq LIMIT $3) live
		UNION ALL SELECT * FROM (
			SELECT seq, id, '' AS body, '' AS login FROM tombstones
			WHERE brain_id = $1 AND seq > $2 AND same_as = '' ORDER BY seq LIMIT $3) dead
		ORDER BY 1 LIMIT $3`, b.id, at.seq, limit)
	if err != nil {
		return feed, false, err
	}
	if len(rows) > 0 {
		at.seq = rows[len(rows)-1].seq
	}
	// The head is read last, so that it vouches for all that the caller has seen.
	heads, err := store.All(ctx, n.db, func(c *cursor) []any { return []any{&c.head, &c.stamp} },
		`SELECT seq, stamp FROM brain_writes WHERE brain_id = $1 ORDER BY seq DESC LIMIT 1`, b.id)
	if err != nil {
		return feed, false, err
	}
	feed.Cursor = ""
	if len(heads) > 0 {
		feed.Cursor = fmt.Sprintf(cursorFormat, at.seq, heads[0].head, heads[0].stamp)
	}
	feed.Notes, feed.Forgotten, err = b.decode(rows)
	return feed, len(rows) == limit, err
}

// checkCursor gives the zero cursor for one that is not valid. The empty one is.
func (n *Notes) checkCursor(ctx context.Context, b brain, text string) (at cursor, valid, latest bool, err error) {
	if fields, _ := fmt.Sscanf(text, cursorFormat, &at.seq, &at.head, &at.stamp); fields < 3 {
		return cursor{}, text == "", false, nil
	}
	stamps, err := store.All(ctx, n.db, store.Column[string],
		`SELECT stamp FROM brain_writes WHERE brain_id = $1 AND seq >= $2 ORDER BY seq LIMIT 2`, b.id, at.head)
	if len(stamps) == 0 || stamps[0] != at.stamp {
		return cursor{}, false, false, err
	}
	return at, true, len(stamps) == 1 && at.seq == at.head, nil
}

package hold

import (
	"cmp"
	"context"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/presence"
)

// Release gives up some or all of the touches of one of the actor's sessions.
func (h *Holds) Release(ctx context.Context, actor auth.Actor, release wire.Release) (wire.Released, error) {
	if release.Repo != "" || len(release.Files) > 0 {
		if err := cmp.Or(presence.CheckKey("repo", release.Repo), checkFiles(release.Files)); err != nil {
			return wire.Released{}, err
		}
	}
	caller, err := h.presence.Caller(ctx, actor)
	if err != nil {
		return wire.Released{}, err
	}
	call := presence.Call{Script: h.release, Now: h.now(), Session: wire.Session{ID: release.Session}, Args: []any{release.Repo}}
	for _, hash := range release.Files {
		call.Args = append(call.Args, hash)
	}
	answer, _, err := h.presence.Do(ctx, caller, call)
	if err != nil {
		return wire.Released{}, err
	}
	released := wire.Released{Files: []wire.FileRef{}}
	news := wire.Touches{Login: actor.Login, Session: release.Session}
	for _, stored := range answer[0].([]any) {
		entry := presence.DecodeEntry(stored.(string), call.Now)
		released.Files = append(released.Files, wire.FileRef{Repo: entry.Repo, Hash: entry.Hash})
		news.Files = append(news.Files, wire.Touch{Repo: entry.Repo, Hash: entry.Hash, Released: true})
	}
	if len(news.Files) > 0 {
		h.presence.Announce(caller, wire.Down{Touches: &news})
	}
	return released, nil
}

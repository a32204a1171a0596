package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/brainmod/brainmod/internal/secrets"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// CreateTeam makes a team that the person owns.
func (c *Client) CreateTeam(ctx context.Context, name string) (wire.Team, error) {
	return Call[wire.Team](ctx, c, http.MethodPost, "/v1/teams", wire.NewTeam{ID: wire.NewID(), Name: name})
}

// DeleteTeam deletes a team with its notes, invites and messages.
func (c *Client) DeleteTeam(ctx context.Context, team string) error {
	return c.Do(ctx, http.MethodDelete, route("teams", team), nil, nil)
}

// Members lists a team's members.
func (c *Client) Members(ctx context.Context, team string) ([]wire.Member, error) {
	list, err := Call[wire.Members](ctx, c, http.MethodGet, route("teams", team, "members"), nil)
	return list.Members, err
}

// SetRole makes a member an owner, or an owner a member.
func (c *Client) SetRole(ctx context.Context, team, login, role string) error {
	return c.Do(ctx, http.MethodPatch, route("teams", team, "members", login), wire.Role{Role: role}, nil)
}

// RemoveMember removes a member or, given the person's own login, leaves.
func (c *Client) RemoveMember(ctx context.Context, team, login string) error {
	return c.Do(ctx, http.MethodDelete, route("teams", team, "members", login), nil, nil)
}

// Invite makes an invite to a team.
func (c *Client) Invite(ctx context.Context, team string) (wire.Invite, error) {
	return Call[wire.Invite](ctx, c, http.MethodPost, route("teams", team, "invites"), nil)
}

// Invites lists a team's usable invites.
func (c *Client) Invites(ctx context.Context, team string) ([]wire.Invite, error) {
	list, err := Call[wire.Invites](ctx, c, http.MethodGet, route("teams", team, "invites"), nil)
	return list.Invites, err
}

// RevokeInvite ends an invite, named by its id, code or link.
func (c *Client) RevokeInvite(ctx context.Context, team, invite string) error {
	code, err := inviteCode(invite)
	if err != nil {
		return err
	}
	return c.Do(ctx, http.MethodDelete, route("teams", team, "invites", code), nil, nil)
}

// Join accepts an invite, named by its code or link.
func (c *Client) Join(ctx context.Context, invite string) (wire.Team, error) {
	code, err := inviteCode(invite)
	if err != nil {
		return wire.Team{}, err
	}
	return Call[wire.Team](ctx, c, http.MethodPost, route("invites", code, "accept"), nil)
}

// Send sends a message. One that holds a secret never leaves the machine.
func (c *Client) Send(ctx context.Context, message wire.NewMessage) (wire.Sent, error) {
	// The length first, so that the scan has a bound.
	if err := text.Require("text", strings.TrimSpace(message.Text), wire.MaxMessage); err != nil {
		return wire.Sent{}, err
	}
	if err := cmp.Or(secrets.Check("text", message.Text), secrets.Check("to", message.To)); err != nil {
		return wire.Sent{}, err
	}
	message.ID = cmp.Or(message.ID, wire.NewID())
	return Call[wire.Sent](ctx, c, http.MethodPost, "/v1/messages", message)
}

// Inbox lists the person's newest 200 messages, oldest first: all of them, or only those that no agent has been given.
func (c *Client) Inbox(ctx context.Context, waitingOnly bool) ([]wire.Message, error) {
	return c.InboxBefore(ctx, waitingOnly, "")
}

// InboxBefore is Inbox for the page that ends before a message.
func (c *Client) InboxBefore(ctx context.Context, waitingOnly bool, before string) ([]wire.Message, error) {
	query := url.Values{"waiting": {strconv.FormatBool(waitingOnly)}, "before": {before}}
	list, err := Call[wire.Messages](ctx, c, http.MethodGet, "/v1/messages?"+query.Encode(), nil)
	return list.Messages, err
}

// TakeMessages gives up to 20 waiting messages to a session's agent, and to no other.
// Repeating an attempt id returns the same messages, so a lost answer loses nothing.
func (c *Client) TakeMessages(ctx context.Context, session, attempt string) ([]wire.Message, error) {
	list, err := Call[wire.Messages](ctx, c, http.MethodPost, "/v1/messages/take", wire.Take{Session: session, Attempt: attempt})
	return list.Messages, err
}

func inviteCode(pasted string) (string, error) {
	code, _ := wire.ParseCode(pasted)
	if code == "" {
		return "", wire.Invalid("that holds no invite code; paste the whole link")
	}
	return code, nil
}

// route joins a /v1 path from parts that people may have typed. A dot is escaped too, so that ".." stays a name.
func route(parts ...string) string {
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(url.PathEscape(part), ".", "%2E")
	}
	return "/v1/" + strings.Join(parts, "/")
}

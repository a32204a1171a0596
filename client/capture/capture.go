// Package capture is the two jobs of the capture workflow: after a merge it flags
// notes and proposes new ones in an issue, and after a comment it settles them.
//
// GitHub may run either job twice, or stop it at any step, so each step can be
// repeated. What is proposed and decided is kept on the server, never read from the issue.
package capture

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"

	"github.com/google/go-github/v72/github"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/forge"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// Event is what the jobs read of a pull_request_target or issue_comment event.
type Event struct {
	Action      string               `json:"action"`
	Repository  *github.Repository   `json:"repository"`
	PullRequest *github.PullRequest  `json:"pull_request"`
	Issue       *github.Issue        `json:"issue"`
	Comment     *github.IssueComment `json:"comment"`
}

// ReadEvent reads the file that GITHUB_EVENT_PATH names.
func ReadEvent(path string) (event Event, err error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return event, err
	}
	content, err := text.Decode(saved)
	if err != nil || json.Unmarshal([]byte(content), &event) != nil || event.Repository.GetHTMLURL() == "" {
		return event, wire.Invalid("%s is not a GitHub event of a repository", path)
	}
	return event, nil
}

// A Job is one run.
type Job struct {
	Event  Event
	GitHub forge.Repo
	Server *client.Client
	Team   string // "" for the token's only team
	Model  Model
	Warn   func(string)
}

// Outcome is what a job did. A log may be public, so it holds no note's text.
type Outcome struct {
	Summary  string   `json:"summary"`
	State    string   `json:"state,omitempty"`
	Flagged  []string `json:"flagged,omitempty"`
	Issue    int      `json:"issue,omitempty"`
	Proposed int      `json:"proposed,omitempty"`
	Saved    []string `json:"saved,omitempty"`
}

func (j *Job) repo() string { return j.Event.Repository.GetHTMLURL() }

func (j *Job) report(ctx context.Context, news wire.Merge) (wire.Capture, error) {
	news.Repo, news.Team, news.Pull = j.repo(), j.Team, j.Event.PullRequest.GetNumber()
	return client.Call[wire.Capture](ctx, j.Server, http.MethodPost, "/v1/captures", news)
}

// Capture acts on a pull request that has merged into the default branch.
func (j *Job) Capture(ctx context.Context) (outcome Outcome, err error) {
	ctx, pull := forge.Waiting(ctx), j.Event.PullRequest
	switch {
	case pull == nil:
		return outcome, wire.Invalid("the event is not a pull request's")
	case !pull.GetMerged() || pull.GetBase().GetRef() != j.Event.Repository.GetDefaultBranch():
		return Outcome{Summary: "Nothing to do: the pull request did not merge into the default branch."}, nil
	}
	capture, err := j.report(ctx, wire.Merge{})
	if err != nil {
		return outcome, err
	}
	if capture.State != wire.CapturePaused {
		changed, err := j.changedFiles(ctx)
		if err != nil {
			return outcome, err
		}
		if outcome.Flagged, err = j.flag(ctx, capture, changed); err != nil {
			return outcome, err
		}
		if capture, err = j.offer(ctx, capture, changed); err != nil {
			return outcome, err
		}
	}
	outcome.State, outcome.Issue, outcome.Proposed = capture.State, capture.Issue, len(capture.Proposals)
	switch capture.State {
	case wire.CapturePaused:
		outcome.Summary = "Capture is paused in this repo; an owner can resume it on the team's page."
	case wire.CaptureEmpty:
		outcome.Summary = "The pull request proposes no note."
	case wire.CaptureWaiting:
		outcome.Summary = fmt.Sprintf("Proposed %s in issue #%d.", text.Count(outcome.Proposed, "note"), capture.Issue)
	default:
		outcome.Summary = fmt.Sprintf("Its proposals were %s already, in issue #%d.", capture.State, capture.Issue)
	}
	return outcome, nil
}

// offer takes a capture from wherever an earlier run left it to proposals that wait in an issue.
func (j *Job) offer(ctx context.Context, capture wire.Capture, changed []string) (wire.Capture, error) {
	if capture.State == wire.CaptureEmpty {
		proposals, err := j.propose(ctx, changed)
		if err != nil || len(proposals) == 0 {
			return capture, err
		}
		if capture, err = j.report(ctx, wire.Merge{Proposals: proposals}); err != nil {
			return capture, err
		}
	}
	if capture.State != wire.CaptureWaiting || capture.Issue != 0 {
		return capture, nil
	}
	issue, err := j.openIssue(ctx, capture)
	if err != nil {
		return capture, fmt.Errorf("the proposals are kept, but their issue is not open; run this job again: %w", err)
	}
	if capture, err = j.report(ctx, wire.Merge{Issue: issue}); err == nil && capture.Issue != issue {
		err = j.closeIssue(ctx, issue, fmt.Sprintf("Another run opened #%d first.", capture.Issue), false)
	}
	return capture, err
}

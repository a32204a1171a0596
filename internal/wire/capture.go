package wire

import "time"

// MaxProposals is the most notes that one pull request proposes.
const MaxProposals = 3

// The states of a capture.
const (
	CapturePaused   = "paused"
	CaptureEmpty    = "empty"
	CaptureWaiting  = "waiting"
	CaptureApproved = "approved"
	CaptureDenied   = "denied"
)

// Merge reports a merged pull request. The first proposals and the first issue
// reported for it stand, so a report can be repeated.
type Merge struct {
	Repo      string    `json:"repo" doc:"A repo key, any remote URL, or owner/name for github.com."`
	Team      string    `json:"team,omitempty" doc:"A team's id or name. Not needed with a token for one team."`
	Pull      int       `json:"pull" doc:"The pull request's number."`
	Proposals []NewNote `json:"proposals,omitempty" doc:"Up to 3. Their id, repo, team and source are the server's to set."`
	Issue     int       `json:"issue,omitempty" doc:"The number of the issue in which the proposals wait."`
}

// Capture is what became of a merged pull request.
type Capture struct {
	Team      string    `json:"team" doc:"The team's id."`
	Repo      string    `json:"repo" doc:"The repo key."`
	Pull      int       `json:"pull"`
	Issue     int       `json:"issue,omitempty"`
	State     string    `json:"state" enum:"paused,empty,waiting,approved,denied"`
	Proposals []NewNote `json:"proposals,omitempty" doc:"Those that are neither saved nor denied yet."`
	Saved     []string  `json:"saved,omitempty" doc:"The ids of the notes that were approved."`
}

// Settlement decides the proposals of an issue. The first one stands.
type Settlement struct {
	Repo    string `json:"repo" doc:"A repo key, any remote URL, or owner/name for github.com."`
	Team    string `json:"team,omitempty" doc:"A team's id or name. Not needed with a token for one team."`
	Issue   int    `json:"issue"`
	Approve bool   `json:"approve"`
	Only    []int  `json:"only,omitempty" doc:"Which proposals to approve, counted from 1. All by default."`
}

// CapturedRepo is a repo whose capture workflow has run for a team.
type CapturedRepo struct {
	Team     Team      `json:"team"`
	Repo     string    `json:"repo"`
	RepoName string    `json:"repo_name,omitempty"`
	Paused   bool      `json:"paused"`
	Waiting  int       `json:"waiting" doc:"Pull requests whose proposals are not settled."`
	RanAt    time.Time `json:"ran_at"`
}

// Channel is a Slack channel that is linked to a team and a repo.
type Channel struct {
	ID            string    `json:"id"`
	SlackID       string    `json:"slack_id" doc:"Slack's ids, as workspace/channel."`
	Name          string    `json:"name"`
	WorkspaceName string    `json:"workspace_name"`
	Team          Team      `json:"team"`
	Repo          string    `json:"repo"`
	RepoName      string    `json:"repo_name,omitempty"`
	By            string    `json:"by" doc:"The login of whoever linked it."`
	LinkedAt      time.Time `json:"linked_at"`
}

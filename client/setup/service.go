package setup

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/client/options"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	callTimeout   = 8 * time.Second
	restartDaemon = "run `brainmod daemon stop`, and try again"
)

// CheckService checks the options, the daemon and, when signed in, the server and the token.
func CheckService(ctx context.Context, m client.Machine, chosen options.Options) []Check {
	checks := checkOptions(chosen)
	daemonCtx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	status, err := daemon.NewClient(m).Status(daemonCtx)
	if err != nil {
		checks = append(checks, Check{"daemon", Fail, err.Error(), restartDaemon + "; its log is " + daemon.LogPath(m)})
	} else {
		detail := fmt.Sprintf("process %d, with %s", status.PID, text.Count(len(status.Sessions), "session"))
		checks = append(checks, Check{"daemon", OK, detail, ""})
	}
	return append(checks, checkServer(ctx, m, chosen.Server, status)...)
}

func checkOptions(chosen options.Options) (checks []Check) {
	for _, problem := range chosen.Problems {
		checks = append(checks, Check{"options", Warn, problem, "set it again with `brainmod config`"})
	}
	for _, mode := range [][2]string{{"holdMode", chosen.HoldMode}, {"holdModeHeadless", chosen.HoldModeHeadless}} {
		if mode[1] == options.Off {
			checks = append(checks, Check{"options", Warn, mode[0] + " is off", "run `brainmod config " + mode[0] + " --unset`"})
		}
	}
	return checks
}

// checkServer opens no connection when signed out.
func checkServer(ctx context.Context, m client.Machine, server string, status wire.DaemonStatus) []Check {
	const login = "run `brainmod login`"
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	signIn, err := m.SignIn()
	if err != nil {
		return []Check{{"token", Fail, err.Error(), login}}
	}
	api, err := signIn.For(server)
	if wire.HasCode(err, wire.CodeSignedOut) {
		return []Check{{"token", Warn, "signed out, so only the agents on this machine see one another", login}}
	} else if err != nil {
		return []Check{{"token", Fail, err.Error(), login + ", or see where the server is set with `brainmod config`"}}
	}
	if err := api.Do(ctx, http.MethodGet, "/readyz", nil, nil); err != nil {
		return []Check{{"server", Fail, err.Error(), "check the network, and that " + server + " is running"}}
	}
	reached := Check{"server", OK, server, ""}
	me, err := api.Me(ctx)
	if err != nil {
		return []Check{reached, {"token", Fail, err.Error(), login}}
	}
	if status.PID != 0 && status.Link != wire.LinkOnline {
		detail := strings.TrimSuffix(fmt.Sprintf("%s answers, but the daemon's link is %s: %s", server, status.Link, status.Problem), ": ")
		reached = Check{"server", Fail, detail, restartDaemon + "; a proxy must let WebSockets through"}
	}
	return []Check{reached, {"token", OK, fmt.Sprintf("signed in as %s, in %s", me.Login, text.Count(len(me.Teams), "team")), ""}}
}

// CheckRepo checks git, and the key and policy file of the repo that holds dir.
func CheckRepo(ctx context.Context, dir string) Check {
	if _, err := workspace.Git(ctx, dir, "version"); err != nil {
		return Check{"repo", Fail, err.Error(), "install git"}
	}
	disk := workspace.New()
	defer disk.Close()
	files, err := disk.Files(ctx, dir, []string{workspace.PolicyFile})
	switch repo := files[0].Repo; {
	case err != nil && repo.Key == "":
		return Check{"repo", Fail, err.Error(), "make `git status` work in this folder"}
	case err != nil:
		return Check{"repo", Warn, err.Error(), "mend that, and run `brainmod doctor` again"}
	case repo.Key == "":
		return Check{"repo", OK, "this folder is in no repo", ""}
	case repo.Local:
		return Check{"repo", Warn, repo.Name + " has no remote that a teammate could share, so it matches on this machine only", "run `git remote add origin URL`"}
	case repo.Private:
		return Check{"repo", OK, repo.URL + " is private, so it matches on this machine only", ""}
	default:
		return Check{"repo", OK, fmt.Sprintf("%s, key %s", repo.URL, repo.Key), ""}
	}
}

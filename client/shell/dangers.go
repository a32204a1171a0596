package shell

import (
	"slices"
	"strings"
)

// Danger is something destructive that a script would do.
type Danger struct {
	// Reason is a sentence that names the act and what it would destroy. It quotes nothing of the command.
	Reason string
	// Never marks a recursive removal of the root or home folder, which no answer permits.
	Never bool
}

// Dangers returns the destructive acts among the programs that the script runs, each kind once.
func (s *Script) Dangers() []Danger {
	var dangers []Danger
	for _, c := range s.commands {
		danger := Danger{Reason: destroys(c)}
		if folder, ok := removesVitalFolder(c, s.home); ok {
			danger = Danger{Reason: "This removes " + folder + " and everything in it.", Never: !c.remote}
		}
		if danger.Reason != "" && !slices.Contains(dangers, danger) && !slices.Contains(c.args, "--help") {
			dangers = append(dangers, danger)
		}
	}
	return dangers
}

func removesVitalFolder(c command, home string) (string, bool) {
	if c.name != "rm" {
		return "", false
	}
	if args := (grammar{}).parse(c.args); args.has("r", "R", "recursive") {
		for _, word := range args.operands {
			if folder, ok := vitalFolder(c.dir, word, home); ok {
				return folder, true
			}
		}
	}
	return "", false
}

// destroys says what c would destroy, or returns "".
func destroys(c command) string {
	switch c.name {
	case "git push", "git reset", "git clean", "git branch":
		return gitDestroys(c)
	case "terraform", "tofu", "terragrunt":
		return terraformDestroys(c.args)
	case "kubectl", "oc":
		return kubectlDestroys(c.args)
	}
	return databaseDestroys(c)
}

func gitDestroys(c command) string {
	args := grammar{short: "eo", long: "exclude push-option repo receive-pack exec"}.parse(c.args)
	if args.has("n", "dry-run", "h") {
		return ""
	}
	forced := args.has("f", "force")
	forcedRef := slices.ContainsFunc(args.operands, func(ref string) bool { return strings.HasPrefix(ref, "+") })
	switch {
	case c.name == "git push" && args.has("mirror"):
		return "A mirror push overwrites or deletes every branch and tag on the remote that differs here."
	case c.name == "git push" && (forced || forcedRef):
		return "A force push can overwrite other people's commits on the remote; --force-with-lease checks first."
	case c.name == "git reset" && args.has("hard"):
		return "git reset --hard discards uncommitted changes for good."
	case c.name == "git clean" && forced:
		return "git clean -f deletes untracked files for good."
	case c.name == "git branch" && (args.has("D") || forced && args.has("d", "delete")):
		return "git branch -D deletes a branch even when its commits are not merged."
	}
	return ""
}

func terraformDestroys(words []string) string {
	subcommand, destroyFlag := "", false
	for _, word := range words {
		switch flag := strings.TrimLeft(word, "-"); {
		case flag == word && subcommand == "" && !among(word, "run run-all"):
			subcommand = word
		case flag != word && among(flag, "help h"):
			return ""
		case flag != word && among(flag, "destroy destroy=true"):
			destroyFlag = true
		}
	}
	if subcommand == "destroy" || subcommand == "apply" && destroyFlag {
		return "terraform destroy tears down real infrastructure."
	}
	return ""
}

func kubectlDestroys(words []string) string {
	args := grammar{
		short: "fklnosv",
		long: "as cluster context field-selector filename grace-period kubeconfig kustomize namespace output " +
			"request-timeout selector server timeout token user",
	}.parse(words)
	if mode, dryRun := args.value("dry-run"); args.first() != "delete" || args.has("h") || dryRun && mode != "none" {
		return ""
	}
	for _, flag := range []string{"all", "A", "all-namespaces"} {
		if value, ok := args.value(flag); ok && value != "false" {
			return "This kubectl delete reaches across a whole namespace or more."
		}
	}
	for i, resource := range args.from(1) {
		kinds, _, named := strings.Cut(strings.ToLower(resource), "/")
		isNamespace := func(kind string) bool { return among(kind, "ns namespace namespaces") }
		if (i == 0 || named) && slices.ContainsFunc(strings.Split(kinds, ","), isNamespace) {
			return "Deleting a Kubernetes namespace deletes everything in it."
		}
	}
	return ""
}

package files

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"assent/review/internal/program/tables/agents"
	"assent/wire"
)

// These lists come from the table of agents. Their paths are in the form that canonical returns.
var (
	agentSecretPaths  = agents.Collect(agents.All, func(a *agents.Agent) []string { return a.SecretPaths })
	agentStartupPaths = agents.Collect(agents.All, func(a *agents.Agent) []string { return a.StartupPaths })
	agentHomes        = agents.Each(agents.WithHome, func(a *agents.Agent) string { return a.Folder })
	agentProfiles     = agents.Each(agents.WithHome, func(a *agents.Agent) string { return a.Folder + a.Home.Profiles })
	agentSkills       = agents.Each(agents.WithHome, func(a *agents.Agent) string { return a.Folder + a.Home.Skills })
	agentPlugins      = agents.Each(agents.WithHome, func(a *agents.Agent) string { return a.Folder + a.Home.AssentPlugin })
)

// movedFolder is the folder of an agent that a variable or the request has put somewhere else than its usual place.
type movedFolder struct {
	agent *agents.Agent
	dir   string
}

// findMovedFolders returns the moved folders with the longest path first, because one of them may lie inside another.
func findMovedFolders(cmd wire.Command) (moved []movedFolder) {
	for _, agent := range agents.All {
		dir := os.Getenv(agent.FolderVariable)
		if agent.Home != nil {
			// The home of a profile lies inside the main home, which is the one that covers every profile.
			dir, _, _ = strings.Cut(strings.TrimRight(cmp.Or(cmd.AgentHome, dir), "/"), "/"+agent.Home.Profiles)
		}
		dir = strings.TrimRight(dir, "/")
		if dir != "" {
			moved = append(moved, movedFolder{agent, dir})
		}
	}
	slices.SortStableFunc(moved, func(a, b movedFolder) int { return len(b.dir) - len(a.dir) })
	return moved
}

// canonical returns a path as the tables spell it: in lower case and between slashes. An agent's folder that has
// been moved, and the home of each of its profiles, is spelled as that agent's usual folder.
func (s *Session) canonical(name string) string {
	return s.canonicalPaths.Get(name, s.spellCanonically)
}

func (s *Session) spellCanonically(name string) string {
	if at := slices.IndexFunc(s.movedFolders, func(m movedFolder) bool { return under(name, m.dir) }); at >= 0 {
		moved := s.movedFolders[at]
		name = path.Clean(moved.agent.Folder) + name[len(moved.dir):]
	}
	name = "/" + strings.Trim(strings.ToLower(name), "/") + "/"
	for i, profiles := range agentProfiles {
		if before, profile, found := strings.Cut(name, profiles); found {
			_, inside, _ := strings.Cut(profile, "/")
			return before + agentHomes[i] + inside
		}
	}
	return name
}

// isAgentHome reports whether a path is the home of an agent, or of one of its profiles.
func (s *Session) isAgentHome(name string) bool { return hasAnySuffix(s.canonical(name), agentHomes) }

func (s *Session) holdsApprovals(name string) bool { return s.approvalsOf(name) != "" }

// approvalsOf returns the title of the agent whose approvals a file decides, or "".
func (s *Session) approvalsOf(name string) string {
	full := s.canonical(name)
	for _, agent := range agents.All {
		if containsAny(full, agent.ApprovalPaths) {
			return agent.Title
		}
	}
	return ""
}

// mainSettingsOf returns the title of the agent whose main file of settings is at a path, or "".
func (s *Session) mainSettingsOf(name string) string {
	full := s.canonical(name)
	for _, agent := range agents.WithHome {
		if strings.HasSuffix(full, agent.Folder+agent.Home.Settings) {
			return agent.Title
		}
	}
	return ""
}

// holdsAgentFolder reports whether a directory is the user's folder of an agent, or has a moved one somewhere below it.
// A project's own folder of the same name does not count.
func (s *Session) holdsAgentFolder(dir string) bool {
	return s.isAgentHome(dir) || hasAnySuffix(s.canonical(dir), agentProfiles) ||
		slices.ContainsFunc(s.movedFolders, func(m movedFolder) bool { return path.IsAbs(dir) && under(m.dir, dir) }) ||
		slices.ContainsFunc(agents.All, func(a *agents.Agent) bool { return a.Folder != "" && dir == path.Join(s.Home, a.Folder) })
}

// folderOfVariable returns the usual folder, below the user's home, for which a variable of Assent or of an agent stands, or "".
func folderOfVariable(name string) string {
	switch name {
	case "ASSENT_HOME":
		return "/.config/assent"
	case "XDG_CONFIG_HOME":
		return "/.config"
	}
	if at := slices.IndexFunc(agents.All, func(a *agents.Agent) bool { return a.FolderVariable == name }); at >= 0 {
		return agents.All[at].Folder
	}
	return ""
}

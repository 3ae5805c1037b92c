package hermes

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Process is a Hermes that is running.
type Process struct {
	PID int
	// Name is how it was started, such as "hermes gateway". It has no argument that could be private.
	Name    string
	Started time.Time
}

// Running returns this user's Hermes processes.
func Running(ctx context.Context) (found []Process) {
	own, err := process.NewProcessWithContext(ctx, int32(os.Getpid()))
	if err != nil {
		return nil
	}
	user, _ := own.UsernameWithContext(ctx)
	all, _ := process.ProcessesWithContext(ctx)
	for _, p := range all {
		args, _ := p.CmdlineSliceWithContext(ctx)
		if name := nameOf(args); name != "" {
			started, _ := p.CreateTimeWithContext(ctx)
			if owner, _ := p.UsernameWithContext(ctx); owner == user {
				found = append(found, Process{PID: int(p.Pid), Name: name, Started: time.UnixMilli(started)})
			}
		}
	}
	return found
}

// nameOf returns the Name of a command line, or "" if it is not Hermes's.
func nameOf(args []string) string {
	if len(args) > 0 && strings.HasPrefix(strings.ToLower(filepath.Base(args[0])), "python") {
		args = slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	if len(args) == 0 || strings.TrimSuffix(filepath.Base(args[0]), ".exe") != "hermes" && !strings.HasSuffix(args[0], "hermes_cli.main") {
		return ""
	}
	if at := slices.IndexFunc(args, func(arg string) bool { return arg == "gateway" || arg == "serve" || arg == "dashboard" }); at >= 0 {
		return "hermes " + args[at]
	}
	return "hermes"
}

// Version asks the hermes program for its version, such as "0.22.2".
func Version(ctx context.Context, program string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.Env, cmd.WaitDelay = append(cmd.Environ(), "PYTHONUNBUFFERED=1"), time.Second
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	// Left to finish, it goes on to look for updates on the network.
	defer func() { cancel(); _ = cmd.Wait() }()
	pattern := regexp.MustCompile(`Hermes.* v(\d+\.\d+\.\d+)`)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if found := pattern.FindStringSubmatch(lines.Text()); found != nil {
			return found[1], nil
		}
	}
	return "", errors.New("`hermes --version` named no version")
}

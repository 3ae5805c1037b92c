package hermes

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"assent/agent/hermes/trial"
	"assent/internal/home"
	"assent/wire"
)

// program returns the absolute path of the hermes executable.
func (a *Agent) program() (string, error) {
	path, err := exec.LookPath(cmp.Or(a.Program, "hermes"))
	if h, findErr := Find(a.Dir); err != nil && findErr == nil && a.Program == "" {
		// Hermes's installer puts its launcher here, and on PATH only for shells that start later.
		if launcher := filepath.Join(string(h), "hermes-agent", ".hermes", "bin", "hermes"); exists(launcher) {
			return launcher, nil
		}
	}
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// installs returns the folder in which Hermes's installer keeps the dependencies of program, or ""
// for a Hermes that was installed another way. It is in the home that holds the checkout, or in the user's.
func (a *Agent) installs(program string) string {
	program, _ = filepath.EvalSymlinks(program)
	holder, _, _ := strings.Cut(program, filepath.FromSlash("/hermes-agent/"))
	for _, dir := range []string{holder, a.Dir, usualHome(os.Getenv)} {
		if h, err := Find(dir); err == nil && exists(filepath.Join(string(h), "installs")) {
			return filepath.Join(string(h), "installs")
		}
	}
	return ""
}

// Prove implements agent.Runnable.
func (a *Agent) Prove(ctx context.Context, state home.Dir) error {
	program, err := a.program()
	if err != nil {
		return errors.Join(err, errors.New("name the program with --hermes"))
	}
	return trial.Approval(ctx, program, a.installs(program), string(state))
}

// release returns the version that a connected Hermes has reported, or else asks the program.
func (a *Agent) release(ctx context.Context, status *wire.Status) (string, error) {
	for _, hello := range hellos(status) {
		if hello.Release != "" {
			return strings.TrimSuffix(hello.Release, ".post1"), nil
		}
	}
	program, err := a.program()
	if err != nil {
		return "", err
	}
	return askVersion(ctx, program)
}

// askVersion asks the hermes program for its version, such as "0.22.2".
func askVersion(ctx context.Context, program string) (string, error) {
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
	// The program is ended early, because it would go on to look for updates on the network.
	defer func() { cancel(); _ = cmd.Wait() }()
	pattern := regexp.MustCompile(`Hermes.* v(\d+\.\d+\.\d+)`)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if found := pattern.FindStringSubmatch(lines.Text()); found != nil {
			return found[1], nil
		}
	}
	return "", errors.New("`hermes --version` named no version")
}

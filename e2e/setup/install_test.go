package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/e2e/rig"
	"assent/internal/testkit"
)

func checkout(t *testing.T, path ...string) string {
	t.Helper()
	root, err := filepath.Abs(filepath.Join("..", "..", filepath.Join(path...)))
	testkit.Check(t, err)
	return root
}

// npmOffline keeps npm off the network. The build has filled its cache.
var npmOffline = []string{"npm_config_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false"}

// run runs a tool to its end.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), npmOffline, []string{"MAKEFLAGS="})
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// through returns a command that starts Assent through another program, in the user's folder.
func (c *computer) through(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = c.user, slices.Concat(c.Command().Env, npmOffline)
	return cmd
}

// hermes gives the computer a real Hermes that has never heard of Assent.
func (c *computer) hermes(version string) *hermestest.Hermes {
	h := hermestest.New(c.t, version, c.Dir)
	testkit.Check(c.t, os.RemoveAll(filepath.Join(h.Dir, "plugins")))
	h.Configure(c.t, "plugins: {}")
	c.Env = append(c.Env, "HERMES_HOME="+h.Dir)
	return h
}

func approves(t *testing.T, p phone, h *hermestest.Hermes, terminal *hermestest.Terminal) {
	t.Helper()
	h.Write(t, "work/junk/file", "")
	turn := terminal.Call(t, trial.Command("rm -rf ./junk"))
	p.answer("rm -rf ./junk", "once")
	if result := turn.Result(t); h.Has("work/junk") {
		t.Fatalf("the command did not run: %s", result)
	}
}

func TestTheTarballRunsWithNpxAndItsServiceOutlivesTheCache(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	h := c.hermes(hermestest.Oldest)
	tarball := strings.TrimSpace(run(t, c.user, "node", checkout(t, "deploy/npm/pack.js"), "tarball", ".", rig.Binary(t)))
	testkit.Contains(t, c.readCheckout("Makefile"), "VERSION := "+strings.TrimSuffix(strings.TrimPrefix(tarball, "assent-"), ".tgz")+"\n")

	// Only Node and a shell are on PATH: no Go and no make.
	for _, name := range []string{"node", "sh"} {
		path, err := exec.LookPath(name)
		if name == "node" {
			path = strings.TrimSpace(run(t, c.user, "node", "-p", "process.execPath"))
		}
		testkit.Check(t, err)
		testkit.Check(t, os.Symlink(path, c.path("bin/"+name)))
	}
	c.Env = append(c.Env, "PATH="+c.path("bin"))
	process, link := c.unattended(c.through("npx", "--yes", "--ignore-scripts", "./"+tarball, "setup", "--service"))
	if result := process.Wait(); result.Status != 0 {
		t.Fatalf("%+v", result)
	}
	phone := c.pairPhone(link)
	testkit.Check(t, os.RemoveAll(c.path(".npm")))
	c.Must("service", "restart")
	approves(t, phone, h, h.Terminal(t))
}

func (c *computer) readCheckout(name string) string {
	text, err := os.ReadFile(checkout(c.t, name))
	testkit.Check(c.t, err)
	return string(text)
}

func TestAnInstallFromAGitURLBuildsAndRuns(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	h := c.hermes(hermestest.Latest)
	repository := c.path("assent.git")
	run(t, c.user, "git", "init", "--quiet", "--bare", repository)
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--no-gpg-sign", "--message", "The checkout"}} {
		run(t, checkout(t), "git", append([]string{"--git-dir", repository, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	c.write("project/package.json", "{}")
	run(t, c.path("project"), "npm", "install", "--allow-git=root", "git+file://"+repository)

	process, link := c.unattended(c.through(c.path("project/node_modules/.bin/assent")))
	pid := c.status().PID
	t.Cleanup(func() {
		if !process.Ended() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	phone, terminal := c.pairPhone(link), h.Terminal(t)
	approves(t, phone, h, terminal)

	t.Run("a bare off is Never ask, before and after a change", func(t *testing.T) {
		config := h.Read(t, ".hermes/config.yaml")
		off := strings.Replace(config, "mode: manual", "mode: off", 1)
		h.Write(t, ".hermes/config.yaml", off)
		testkit.Contains(t, c.Must("mode"), "Never ask")
		c.Must("mode", "Manual")
		approves(t, phone, h, terminal)
		testkit.Contains(t, c.Must("mode", "off"), "Never ask")
		h.Write(t, "work/junk/file", "")
		terminal.Call(t, trial.Command("rm -rf ./junk")).Result(t)
		if h.Has("work/junk") || h.Read(t, ".hermes/config.yaml") != off {
			t.Fatalf("the command did not run unasked, or the file differs:\n%s", h.Read(t, ".hermes/config.yaml"))
		}
	})

	interrupt(t, process)
	if c.status() != nil {
		t.Fatal("the launcher did not pass the signal on")
	}
}

func TestTheRegistrysPackageStartsItsPlatformsProgram(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	for _, target := range []string{runtime.GOOS + "-" + runtime.GOARCH, "windows-amd64"} {
		c.write("programs/"+target, "#!/bin/sh\necho "+target+" \"$@\"; exit 2\n")
		testkit.Check(t, os.Chmod(c.path("programs/"+target), 0o500)) //nolint:gosec // It is a program.
	}
	run(t, c.user, "node", checkout(t, "deploy/npm/pack.js"), "registry", "node_modules", "programs")
	testkit.Contains(t, c.read("node_modules/assent/package.json"), `"assent-win32-x64": "`)
	testkit.Contains(t, c.read("node_modules/assent-win32-x64/bin/assent.exe"), "windows-amd64")
	result := rig.Launch(t, c.through(c.path("node_modules/assent/deploy/npm/assent.js"), "ask", "a  b")).Wait()
	if result.Status != 2 || result.Out != runtime.GOOS+"-"+runtime.GOARCH+" ask a  b\n" {
		t.Fatalf("got %+v", result)
	}
}

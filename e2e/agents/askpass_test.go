package agents

import (
	"crypto/ed25519"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/wire"
)

const passphrase = `it's "$é" \n ` //nolint:gosec // It is made up.

func typed(value string) client.Decision {
	return client.Decision{Choice: wire.ChoiceAnswer, Values: wire.Values{wire.ValueField: value}}
}

func TestSSHAddGetsItsPassphraseAndItsConfirmation(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner, socket := host.Pair("Owner", wire.Owner), filepath.Join(host.Dir, "agent.sock")
	// The script must find the host without the variable.
	env := []string{"SSH_ASKPASS=" + strings.TrimSpace(host.Must("askpass")), "SSH_ASKPASS_REQUIRE=force", "SSH_AUTH_SOCK=" + socket, "ASSENT_HOME="}
	run := func(name string, args ...string) *rig.Process {
		return rig.Launch(t, program(host, env, name, args...))
	}
	wantStatus(t, run("ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-C", "test key", "-N", passphrase, "-f", "key"), 0)
	agent := run("ssh-agent", "-D", "-a", socket)
	rig.Eventually(t, "ssh-agent", func() bool { return strings.Contains(agent.Output(), "Agent pid") })

	if result := wantStatus(t, run("ssh-add", "key"), 1); !strings.Contains(result.Err, "askpass is off") {
		t.Errorf("before an owner allows it: %s", result.Err)
	}
	owner.Edit(wire.Edit{Rules: &wire.RulesEdit{Askpass: new(true)}})
	add := run("ssh-add", "key")
	owner.Decide(owner.Next(), wire.ChoiceSkip)
	wantStatus(t, add, 1)

	add = run("ssh-add", "-c", "key")
	card := owner.Next()
	if asked := card.Asked; asked.Kind != wire.KindSecret || asked.Asker.Name() != "A script (ssh-add)" || !strings.Contains(asked.Text, "passphrase for key") {
		t.Errorf("the card is %+v", asked)
	}
	owner.Send(card, typed("wrong"))
	owner.Send(owner.Next(), typed(passphrase))
	wantStatus(t, add, 0)

	for choice, status := range map[wire.Choice]int{wire.ChoiceOnce: 0, wire.ChoiceDeny: 1} {
		sign := run("ssh-add", "-T", "key.pub")
		card = owner.NextOf(wire.KindApproval)
		if card.Asked.Program != "ssh-agent" || !strings.Contains(card.Asked.Text, "test key") {
			t.Errorf("the card is %+v", card.Asked)
		}
		owner.Decide(card, choice)
		wantStatus(t, sign, status)
	}

	add = run("ssh-add", "key")
	card = owner.Next()
	add.Kill()
	if owner.Outcome(card).Outcome != wire.Withdrawn {
		t.Error("the card outlives ssh-add")
	}
	if kept := host.Running.Output() + string(must.Get(os.ReadFile(host.State().HostDB()))); strings.Contains(kept, "$é") {
		t.Error("the passphrase is in the host's log or store")
	}
}

// sshServer reports each password that it is given, and lets nobody in.
func sshServer(t *testing.T) (port string, passwords <-chan string) {
	given := make(chan string, 1)
	config := &ssh.ServerConfig{PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
		given <- string(password)
		return nil, os.ErrPermission
	}}
	config.AddHostKey(must.Get(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))))
	listener := must.Get(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _, _, _ = ssh.NewServerConn(conn, config)
		}
	}()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), given
}

func TestSSHAsksAboutAHostKeyAndThenForAPassword(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	owner.Edit(wire.Edit{Rules: &wire.RulesEdit{Askpass: new(true)}})
	port, passwords := sshServer(t)
	env := []string{"SSH_ASKPASS=" + strings.TrimSpace(host.Must("askpass")), "SSH_ASKPASS_REQUIRE=force"}
	connect := func(choice wire.Choice) *rig.Process {
		login := rig.Launch(t, program(host, env, "ssh", "-F", "none", "-p", port, "-oUserKnownHostsFile=known", "-oGlobalKnownHostsFile=none",
			"-oPubkeyAuthentication=no", "-oNumberOfPasswordPrompts=1", "me@127.0.0.1"))
		card := owner.NextOf(wire.KindApproval)
		owner.Decide(card, choice)
		if !strings.Contains(card.Asked.Text, "SHA256:") {
			t.Errorf("the card has no fingerprint: %s", card.Asked.Text)
		}
		return login
	}
	if result := connect(wire.ChoiceDeny).Wait(); !strings.Contains(result.Err, "Host key verification failed") {
		t.Errorf("after Deny: %+v", result)
	}
	login := connect(wire.ChoiceOnce)
	owner.Send(owner.NextOf(wire.KindSecret), typed(passphrase))
	login.Wait()
	if len(passwords) == 0 || <-passwords != passphrase {
		t.Errorf("the server did not get the password: %s", login.Output())
	}
}

func TestAskpassTellsItsPromptsApart(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner, askpass := host.Pair("Owner", wire.Owner), strings.TrimSpace(host.Must("askpass"))
	owner.Edit(wire.Edit{Rules: &wire.RulesEdit{Askpass: new(true)}})
	start := func(hint, name string, args ...string) *rig.Process {
		return rig.Launch(t, program(host, []string{"SSH_ASKPASS_PROMPT=" + hint}, name, args...))
	}
	if result := wantStatus(t, start("none", askpass, "Confirm user presence"), 0); result.Out != "" || len(owner.Waiting()) > 0 {
		t.Errorf("a notice gives %+v", result)
	}
	for _, prompt := range []string{"--help", "", "Password for 'https://me:hunter2hunter2@example.org': "} {
		ask := start("", askpass, prompt)
		owner.Send(owner.NextOf(wire.KindSecret), typed(passphrase))
		if ask.Wait().Out != passphrase+"\n" {
			t.Errorf("%q gives %+v", prompt, ask.Wait())
		}
	}
	if log := host.Must("log"); strings.Contains(log, "hunter2") {
		t.Errorf("a prompt's credential is recorded:\n%s", log)
	}

	// A shell under the name sudo stands in for sudo, since the real one would need a user with a password.
	sudo := filepath.Join(host.Dir, "sudo")
	must.Do(os.Symlink("/bin/sh", sudo))
	ask := start("", sudo, "-c", `"$0" "[sudo] password for me: "; exit`, askpass, "two words")
	card := owner.NextOf(wire.KindSudo)
	owner.Send(card, typed(passphrase))
	if !strings.HasSuffix(card.Asked.Text, " 'two words'") || ask.Wait().Out != passphrase+"\n" {
		t.Errorf("the card says %q, and sudo gets %+v", card.Asked.Text, ask.Wait())
	}
}

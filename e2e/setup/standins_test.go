//nolint:gosec // The stand-ins work in the throwaway $HOME that the test gives them.
package setup

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"assent/internal/atomicfile"
)

const nodeName = "desk.example.com"

// tailnet is the stand-in's file. Serve has the shape of `tailscale serve status --json`.
type tailnet struct {
	BackendState string
	// Enabled says that the tailnet allows HTTPS and Funnel. If not, Wait has the command wait for that.
	Enabled, Wait, Denied bool
	Serve                 struct {
		TCP         map[string]map[string]any `json:",omitempty"`
		Web         map[string]*site          `json:",omitempty"`
		AllowFunnel map[string]bool           `json:",omitempty"`
		Foreground  json.RawMessage           `json:",omitempty"`
	}
}

type site struct{ Handlers map[string]map[string]string }

func readTailnet(user string) (n tailnet) {
	n.Serve.TCP, n.Serve.Web, n.Serve.AllowFunnel = map[string]map[string]any{}, map[string]*site{}, map[string]bool{}
	text, _ := os.ReadFile(filepath.Join(user, "tailscale.json"))
	_ = json.Unmarshal(text, &n)
	return n
}

func (n *tailnet) save(user string) {
	text, _ := json.Marshal(n)
	_ = atomicfile.Write(filepath.Join(user, "tailscale.json"), text, 0o600)
}

func (n tailnet) served() string {
	text, _ := json.MarshalIndent(n.Serve, "", "  ")
	return string(text)
}

// playTailscale follows the flags, the output and the exit statuses of Tailscale 1.103.
func playTailscale(args []string) int {
	user := os.Getenv("HOME")
	n := readTailnet(user)
	switch strings.Join(args, " ") {
	case "status --json":
		fmt.Printf(`{"Version": "1.103.0", "BackendState": %q, "Self": {"DNSName": %q}, "Peer": null}`, n.BackendState, nodeName+".")
		return 0
	case "serve status --json":
		fmt.Println(n.served())
		return 0
	}
	flags := flag.NewFlagSet("serve-set", flag.ExitOnError)
	background, port, path := flags.Bool("bg", false, ""), flags.String("https", "443", ""), flags.String("set-path", "", "")
	flags.Bool("yes", false, "")
	_ = flags.Parse(args[1:])
	if flags.Arg(0) != "off" && !n.Enabled {
		fmt.Print("\nFunnel is not enabled on your tailnet.\nTo enable, visit:\n\n         https://login.tailscale.com/f/funnel?node=n1\n\n")
		for !n.Enabled {
			if !n.Wait {
				return 0
			}
			time.Sleep(50 * time.Millisecond)
			n = readTailnet(user)
		}
		fmt.Println("Success.")
	}
	if n.Denied {
		fmt.Fprintln(os.Stderr, "Access denied: serve config denied\n\nTo not require root, use 'sudo tailscale set --operator=$USER' once.")
		return 1
	}
	if flags.Arg(0) == "off" {
		n.remove(*port, *path)
	} else if *background {
		fmt.Print(n.add(*port, flags.Arg(0), args[0] == "funnel"))
	}
	n.save(user)
	return 0
}

func (n *tailnet) add(port, target string, public bool) (report string) {
	place := net.JoinHostPort(nodeName, port)
	if n.Serve.Web[place] == nil {
		n.Serve.TCP[port], n.Serve.Web[place] = map[string]any{"HTTPS": true}, &site{map[string]map[string]string{}}
	}
	target = strings.NewReplacer("[", "", "]", "").Replace(target) // Tailscale drops the brackets of an IPv6 address.
	n.Serve.Web[place].Handlers["/"] = map[string]string{"Proxy": target}
	heading := "Available within your tailnet:"
	delete(n.Serve.AllowFunnel, place)
	if public {
		n.Serve.AllowFunnel[place], heading = true, "Available on the internet:"
	}
	return fmt.Sprintf("%s\n\nhttps://%s/\n|-- proxy %s\n\nTo disable the proxy, run: tailscale serve --https=%s off\n", heading, place, target, port)
}

func (n *tailnet) remove(port, path string) {
	place := net.JoinHostPort(nodeName, port)
	delete(n.Serve.Web[place].Handlers, path)
	if path == "" || len(n.Serve.Web[place].Handlers) == 0 {
		delete(n.Serve.Web, place)
		delete(n.Serve.TCP, port)
		delete(n.Serve.AllowFunnel, place)
	}
}

// joinTailnet makes the node's ports lead where the stand-in has been told.
func (c *computer) joinTailnet() {
	for _, port := range []string{"443", "8443", "10000"} {
		place := net.JoinHostPort(nodeName, port)
		c.net.serve(place, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			served := readTailnet(c.user).Serve.Web[place]
			if served == nil || served.Handlers["/"]["Proxy"] != "http://"+c.listen {
				w.WriteHeader(http.StatusNotFound)
				return
			}
			proxyTo(c.listen).ServeHTTP(w, r)
		}))
	}
}

func (c *computer) editTailnet(edit func(*tailnet)) {
	n := readTailnet(c.user)
	edit(&n)
	n.save(c.user)
}

const unitFile = ".config/systemd/user/assent.service"

// playSystemctl really starts and stops the unit's program.
func playSystemctl(args []string) int {
	user := os.Getenv("HOME")
	if _, err := os.Stat(filepath.Join(user, "no-systemd")); err == nil || args[0] != "--user" {
		fmt.Fprintln(os.Stderr, "Failed to connect to bus: No medium found")
		return 1
	}
	var err error
	switch args[1] {
	case "enable":
		err = os.WriteFile(filepath.Join(user, "enabled"), []byte(args[2]), 0o600)
	case "disable":
		err = os.Remove(filepath.Join(user, "enabled"))
	case "stop":
		stopUnit(user)
	case "start":
		err = startUnit(user)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func startUnit(user string) error {
	unit, err := os.ReadFile(filepath.Join(user, unitFile))
	if err != nil {
		return err
	}
	args := unitWords(string(unit), "ExecStart=:")
	if strings.ContainsAny(args[0], `"'\`) {
		return errors.New("executable name contains special characters") // So says systemd 252.
	}
	cmd := exec.Command(args[0], args[1:]...)
	// A service gets none of the shell's settings.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "ASSENT_") }), unitWords(string(unit), "Environment=")...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(user, "unit.pid"), []byte(strconv.Itoa(cmd.Process.Pid)), 0o600)
}

// unitWords splits the rest of a unit's line as systemd does.
func unitWords(unit, start string) []string {
	_, line, _ := strings.Cut(unit, "\n"+start)
	line, _, _ = strings.Cut(strings.ReplaceAll(line, "%%", "%"), "\n")
	words := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`).FindAllString(line, -1)
	for i, word := range words {
		if plain, err := strconv.Unquote(word); err == nil {
			words[i] = plain
		}
	}
	return words
}

func stopUnit(user string) {
	text, _ := os.ReadFile(filepath.Join(user, "unit.pid"))
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		return
	}
	_ = os.Remove(filepath.Join(user, "unit.pid"))
	_ = syscall.Kill(pid, syscall.SIGTERM)
	// A process that has ended has no command line, also before it is reaped.
	for ; ; time.Sleep(10 * time.Millisecond) {
		if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); len(line) == 0 {
			return
		}
	}
}

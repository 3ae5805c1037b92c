package service

import (
	"encoding/binary"
	"fmt"
	"html"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"assent/internal/home"
)

// LogFile is the service's log in the state folder, on systems whose service manager keeps no log.
const LogFile = "service.log"

// The program is an argument of sh, because systemd refuses to start one with a quote or a backslash in its path.
const unit = `[Unit]
Description=Assent: an agent's questions on your phone
StartLimitIntervalSec=0

[Service]
Environment=%s
ExecStart=:/bin/sh -c "exec \"$0\" run" %s
SyslogIdentifier=assent
Restart=on-failure
RestartSec=3

[Install]
WantedBy=default.target
`

func systemd(state home.Dir, program string) *Service {
	config, _ := os.UserConfigDir()
	quote := func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "%", "%%") }
	ctl := func(args ...string) command { return append(command{"systemctl", "--user"}, args...) }
	const name = "assent.service"
	return &Service{
		Manager: "systemd", Program: program, File: filepath.Join(config, "systemd", "user", name),
		Logs:       "journalctl --user -u assent",
		definition: fmt.Appendf(nil, unit, quote("ASSENT_HOME="+string(state)), quote(program)),
		mention:    []byte(quote(program)),
		probe:      []command{ctl("show", "--property=Version")},
		enable:     []command{ctl("daemon-reload"), ctl("enable", name)},
		start:      []command{ctl("start", name)},
		stop:       []command{ctl("stop", name)},
		disable:    []command{ctl("disable", name)},
		forget:     []command{ctl("daemon-reload")},
	}
}

// Advice returns what else the person may want to do once the service is installed, or "".
func (s *Service) Advice() string {
	account, err := user.Current()
	if err != nil || s.Manager != "systemd" {
		return ""
	}
	if _, err := os.Stat(filepath.Join("/var/lib/systemd/linger", account.Username)); err == nil {
		return ""
	}
	return "It stops when you log out. On a server, keep it running with `loginctl enable-linger`."
}

const agent = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array><string>%s</string><string>run</string></array>
	<key>EnvironmentVariables</key><dict><key>ASSENT_HOME</key><string>%s</string></dict>
	<key>StandardErrorPath</key><string>%s</string>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`

func launchd(state home.Dir, program string) *Service {
	const label = "local.assent.host"
	account, _ := os.UserHomeDir()
	file, domain := filepath.Join(account, "Library", "LaunchAgents", label+".plist"), "gui/"+strconv.Itoa(os.Getuid())
	return &Service{
		Manager: "launchd", Program: program, File: file, Logs: state.Path(LogFile),
		definition: fmt.Appendf(nil, agent, label, html.EscapeString(program), html.EscapeString(string(state)), html.EscapeString(state.Path(LogFile))),
		mention:    []byte(">" + html.EscapeString(program) + "<"),
		probe:      []command{{"launchctl", "print", domain}},
		enable:     []command{{"launchctl", "enable", domain + "/" + label}},
		start:      []command{{"launchctl", "bootstrap", domain, file}},
		stop:       []command{{"launchctl", "bootout", domain + "/" + label}},
	}
}

// A task cannot set a variable or keep a log, so it runs `service host`, which does both.
const task = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
	<Triggers><LogonTrigger><UserId>%[1]s</UserId></LogonTrigger></Triggers>
	<Principals><Principal id="User"><UserId>%[1]s</UserId><LogonType>InteractiveToken</LogonType></Principal></Principals>
	<Settings>
		<DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
		<StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
		<ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
		<RestartOnFailure><Interval>PT1M</Interval><Count>255</Count></RestartOnFailure>
	</Settings>
	<Actions Context="User"><Exec><Command>"%[2]s"</Command><Arguments>service host "%[3]s"</Arguments></Exec></Actions>
</Task>
`

func scheduledTask(state home.Dir, program string) *Service {
	var account string
	if current, err := user.Current(); err == nil {
		account = current.Username
	}
	wide := func(text string) []byte {
		encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))
		return encoded
	}
	file := state.Path("task.xml")
	tasks := func(verb string, args ...string) []command {
		return []command{append(command{"schtasks", verb, "/TN", "Assent"}, args...)}
	}
	return &Service{
		Manager: "Task Scheduler", Program: program, File: file, Logs: state.Path(LogFile),
		definition: wide("\ufeff" + fmt.Sprintf(task, html.EscapeString(account), html.EscapeString(program), html.EscapeString(string(state)))),
		mention:    wide(html.EscapeString(program)),
		enable:     tasks("/Create", "/XML", file, "/F"),
		start:      tasks("/Run"),
		stop:       tasks("/End"),
		disable:    tasks("/Delete", "/F"),
	}
}

package files

import (
	"path"
	"slices"
	"strings"

	"assent/review/internal/program/tables/agents"
	"assent/review/internal/word"
)

// What a path's name says about it. Names are compared in lower case, as macOS does.
var (
	secretFiles = word.NewSet(`.env .envrc .netrc _netrc .pgpass .pypirc .npmrc .yarnrc.yml .git-credentials .my.cnf .mylogin.cnf .htpasswd
		.vault-token .vault_pass .s3cfg .boto .dockercfg .terraformrc .authinfo .msmtprc .dev.vars .claude.json .credentials.json
		auth.json kubeconfig wallet.dat shadow shadow- gshadow gshadow- master.passwd rclone.conf wp-config.php
		logins.json key4.db cookies cookies.sqlite cookies.txt local.settings.json`)
	secretExtensions = word.NewSet(`.env .pem .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .keychain .keychain-db .keytab .tfstate .tfvars
		.ovpn .secret .secrets .token .kubeconfig`)
	// secretWords mark a data file as a credential when its name ends in one.
	secretWords = word.NewSet(`secret secrets credential credentials creds token tokens password passwords apikey apikeys privkey
		serviceaccount adminsdk mnemonic oauth`)
	secretPhrases = strings.Fields(`id_rsa id_dsa id_ecdsa id_ed25519 api_key api-key private_key private-key service-account service_account
		client_secret ssh_host_ .tfstate. _history`)
	// secretDirs hold credentials in any file below them.
	secretDirs = append(strings.Fields(`/.ssh/ /.aws/ /.gnupg/ /.kube/ /.azure/ /.oci/ /.docker/ /.password-store/ /.config/gh/ /.config/gcloud/
		/.config/op/ /.config/glab-cli/ /.config/doctl/ /.config/rclone/ /.config/sops/ /.config/github-copilot/ /.config/hub/ /.terraform.d/
		/.local/share/keyrings/ /library/keychains/ /.mozilla/ /.config/google-chrome/ /.config/chromium/ /.cloudflared/ /.fly/ /secrets/
		/.secrets/ /google/chrome/ /firefox/profiles/ /etc/ssl/private/ /etc/wireguard/ /etc/kubernetes/ /system-connections/
		/.m2/settings.xml/ /.gradle/gradle.properties/`), agentSecretPaths...)
	publicFiles   = word.NewSet(`known_hosts cert.pem chain.pem fullchain.pem ca.pem cacert.pem public.pem public.key csr.pem`)
	publicEndings = word.NewSet(`.pub .example .sample .template .dist`)
	copyEndings   = word.NewSet(`.bak .backup .old .orig .save .gz`)
	codeFiles     = word.NewSet(`.py .pyc .pyi .js .mjs .cjs .jsx .ts .tsx .go .rs .rb .java .kt .c .h .cc .cpp .cs .swift .php .md .rst .html
		.css .scss .vue .svelte .map .svg .png .tf .proto .class .o`)
	// configFiles and configWords mark settings, which often hold a credential among other things.
	configWords = strings.Fields(`config settings secret password credential`)
	configFiles = word.NewSet(`.yaml .yml .json .toml .ini .cfg .conf .cnf .properties .xml .config .plist`)
	// secretSamples show whether a pattern could match a credential when no directory is known.
	secretSamples = strings.Fields(`.env .env.local prod.env .netrc .npmrc .pgpass .git-credentials id_rsa id_ed25519 server.key key.pem
		credentials credentials.json secrets.yaml shadow terraform.tfstate .ssh .aws`)

	// startupFiles run, or grant access, when something else starts.
	startupFiles = word.NewSet(`.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin
		.gitconfig authorized_keys config.fish .vimrc .tmux.conf .xprofile sitecustomize.py usercustomize.py`)
	startupDirs = append(strings.Fields(`/.git/ /.config/autostart/ /.config/systemd/ /library/launchagents/ /.local/bin/ /.config/git/ /.config/pip/`), agentStartupPaths...)

	systemDirs = strings.Fields(`/etc /bin /sbin /usr /lib /lib32 /lib64 /boot /sys /proc /dev /run /var/lib /var/spool /var/log /var/db
		/var/run /system /library /applications /private/etc /opt/homebrew /snap /nix`)
	// vitalDirs are those whose loss ruins the computer, besides those directly below the root and the homes.
	vitalDirs = word.NewSet(`/usr/bin /usr/sbin /usr/lib /usr/local /usr/share /var/lib`)
	tempDirs  = strings.Fields(`/tmp /var/tmp /private/tmp /private/var/tmp /private/var/folders /var/folders`)
	// quietDevices can be read and written without effect.
	quietDevices = word.NewSet(`/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/zero /dev/random /dev/urandom /dev/fd/0 /dev/fd/1 /dev/fd/2`)

	// dataFiles are never loaded as code or configuration, unless their names hold one of steeringNames.
	dataFiles     = word.NewSet(`.txt .json .jsonl .ndjson .csv .tsv .log .md .out .err .html .png .jpg .svg .pdf .diff .patch .bak .tmp`)
	steeringNames = strings.Fields(`package.json package-lock shrinkwrap composer.json deno.json config.json settings.json mcp.json vercel.json
		cmakelists requirements constraints memory.md user.md ` + agents.InstructionFiles)
)

func under(name, dir string) bool {
	return dir != "" && strings.HasPrefix(name, dir) && (len(name) == len(dir) || dir == "/" || name[len(dir)] == '/')
}

func underAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return under(name, dir) })
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasAnySuffix(text string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// isSecret reports whether a path names a credential, or a directory of them.
func (s *Session) isSecret(name string) bool { return s.secretPaths.Get(name, s.hasSecretName) }

func (s *Session) hasSecretName(name string) bool {
	full := s.canonical(name)
	base := path.Base(full)
	if publicFiles[base] || publicEndings[path.Ext(base)] {
		return false
	}
	process := strings.HasPrefix(full, "/proc/") && (base == "environ" || base == "mem" || base == "kcore")
	return process || secretBase(base) || containsAny(full, secretDirs) && !codeFiles[path.Ext(base)] || s.isAssent(name)
}

func secretBase(base string) bool {
	base = strings.TrimSuffix(base, "~")
	if copyEndings[path.Ext(base)] {
		base = strings.TrimSuffix(base, path.Ext(base))
	}
	extension := path.Ext(base)
	switch {
	case publicFiles[base], publicEndings[extension]:
		return false
	case secretFiles[base], secretExtensions[extension], strings.HasPrefix(base, ".env.") || strings.HasPrefix(base, ".env-") || strings.HasPrefix(base, ".env_"):
		return true
	case codeFiles[extension]:
		return false
	}
	for part := range strings.SplitSeq(base, ".") {
		if secretWords[part[strings.LastIndexAny(part, "_- ")+1:]] {
			return true
		}
	}
	return base == "login data" || containsAny(base, secretPhrases)
}

func (s *Session) isStartup(name string) bool {
	full := s.canonical(name)
	return startupFiles[path.Base(full)] || containsAny(full, startupDirs) || hasAnySuffix(full, agentHomes)
}

func isSystem(name string) bool {
	name = strings.ToLower(name)
	return name == "/" || underAny(name, systemDirs) && !under(name, "/usr/src") && !under(name, "/dev/shm")
}

// isHome reports whether name is a user's home, or holds one.
func (s *Session) isHome(name string) bool {
	parent := strings.ToLower(path.Dir(name))
	return under(s.Home, name) || name == "/root" || name == "/home" || name == "/Users" || parent == "/home" || parent == "/users"
}

// isVital reports whether the computer or its user cannot do without the directory.
func (s *Session) isVital(name string) bool {
	topLevel := path.Dir(name) == "/" && (isSystem(name) || slices.Contains([]string{"/var", "/opt", "/srv", "/tmp", "/mnt", "/media"}, name))
	return topLevel || s.isHome(name) || vitalDirs[name]
}

func isDevice(name string) bool {
	return strings.HasPrefix(name, "/dev/") && !quietDevices[name] && !under(name, "/dev/shm") && !under(name, "/dev/fd") && !isSocket(name)
}

// isSocket reports whether bash opens a network connection for this name.
func isSocket(name string) bool { return under(name, "/dev/tcp") || under(name, "/dev/udp") }

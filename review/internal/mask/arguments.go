package mask

import (
	"slices"
	"strings"
)

// shortestKey is the least length of a user with no password that is taken for a key.
const shortestKey = 8

var (
	// passwordFlags are short flags that take a password, by the program that came last on the line.
	passwordFlags = map[string]string{
		"mysql": "-p", "mysqldump": "-p", "mysqladmin": "-p", "mariadb": "-p", "sshpass": "-p", "login": "-p", "mongo": "-p",
		"mongosh": "-p", "mongodump": "-p", "mongorestore": "-p", "7z": "-p", "twine": "-p", "useradd": "-p", "usermod": "-p",
		"redis-cli": "-a", "valkey-cli": "-a", "sqlcmd": "-P", "zip": "-P", "unzip": "-P",
		"ldapsearch": "-w", "ldapadd": "-w", "ldapmodify": "-w", "add-generic-password": "-w", "ssh-keygen": "-N",
		"ipmitool": "-P", "bcp": "-P", "racadm": "-p", "cqlsh": "-p", "cypher-shell": "-p",
		"mongoexport": "-p", "mongoimport": "-p", "rabbitmqadmin": "-p", "ldapdelete": "-w", "ldappasswd": "-w", "ldapwhoami": "-w",
		"mosquitto_pub": "-P", "mosquitto_sub": "-P", //nolint:misspell // That is the program's name.
	}
	// otherPrograms take a credential in some other way.
	otherPrograms = strings.Fields(`curl http https xh openssl sqlplus`)
	// setters are followed by a name, a space and a value.
	setters = strings.Fields(`set setx setenv config ENV`)
)

// argument takes a credential that the line's program is given with no telling name, and returns how far it has read.
func (s *scanner) argument(word string, start, end int) int {
	short := passwordFlags[s.program]
	switch {
	case short != "" && strings.HasPrefix(word, short):
		return s.shortFlag(start + len(short))
	case s.program == "curl" && word[0] == '-':
		return s.curlFlag(word, start, end)
	case word == "-a" && (strings.HasPrefix(s.program, "http") || s.program == "xh"):
		return s.afterUser(end, ':')
	case word == "-k" && s.program == "openssl", short == "-a" && strings.EqualFold(word, "auth"):
		return s.value(s.skip(end, blankByte), 1)
	case s.at(end) == '/' && s.program == "sqlplus":
		s.program = ""
		return s.beforeHost(end+1, "@")
	case s.at(end) == ':' && s.at(end+1) != ' ':
		return s.beforeHost(end+1, "@tcp") // An address for Go's MySQL driver.
	case passwordFlags[word] != "" || slices.Contains(otherPrograms, word):
		s.program = word
	case slices.Contains(setters, word):
		s.sets = true
	}
	return end
}

// shortFlag takes the password after a flag such as -p. MySQL takes only one that is attached.
func (s *scanner) shortFlag(i int) int {
	if !strings.HasPrefix(s.program, "mysql") && s.program != "mariadb" {
		i = s.skip(i, blankByte)
	}
	return s.value(i, 1)
}

func (s *scanner) curlFlag(flag string, start, end int) int {
	switch {
	case flag == "--user" || flag == "--proxy-user" || strings.TrimLeft(flag[1:], "sSLfkiv") == "u":
		return s.afterUser(end+1, ':')
	case strings.HasPrefix(flag, "-u"):
		return s.afterUser(start+len("-u"), ':')
	case flag == "-b":
		return s.afterUser(end, '=')
	}
	return end
}

// afterUser takes what follows the sign in user:password or name=value.
func (s *scanner) afterUser(i int, sign byte) int {
	start := s.skip(s.skip(i, blankByte), quoteByte)
	user := s.run(start, func(c byte) bool { return inertByte(c) && c != sign })
	if s.at(start+len(user)) != sign {
		return i
	}
	// Many services take their key as the user, with no password or a dummy.
	next := s.at(start + len(user) + 1)
	alone := !inertByte(next) && next != '$' && len(user) >= shortestKey
	if tokenShaped(user) || sign == ':' && !strings.Contains(user, "@") && (alone || len(user) >= minRandom && Opaque(user)) {
		s.add(candidate{start: start, end: start + len(user), certain: tokenShaped(user)})
	}
	if quoteByte(next) && start > 0 && s.text[start-1] == next {
		return start + len(user) + 1 // The quote closes the argument.
	}
	return s.value(start+len(user)+1, 1)
}

// beforeHost takes the password at i, if the given text follows it.
func (s *scanner) beforeHost(i int, host string) int {
	if n := strings.LastIndex(s.run(i, func(c byte) bool { return inertByte(c) && c != ':' }), host); n > 0 {
		return s.add(candidate{start: i, end: i + n})
	}
	return i - 1
}

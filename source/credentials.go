package source

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/wire"
)

const (
	// minCredential is the length below which a value is too likely to be an ordinary word.
	minCredential = 12
	maxEnvFile    = 1 << 20
)

// CredentialsIn returns the credentials that occur in a message for the host, so that the host can mask them whatever they look like.
// It knows those in this program's environment, which is the agent's, and in the file .env in dir. It returns no value that the message lacks.
func CredentialsIn(dir string, message any) (found []string) {
	encoded := wire.Marshal(message)
	for _, assignment := range append(os.Environ(), envFileLines(dir)...) {
		name, value, _ := strings.Cut(assignment, "=")
		value = unquoted(value)
		if len(value) < minCredential || !namesCredential(name) {
			continue
		}
		if quoted := wire.Marshal(value); bytes.Contains(encoded, quoted[1:len(quoted)-1]) {
			found = append(found, value)
		}
	}
	return mergeCredentials(found, nil)
}

// mergeCredentials returns the values of both lists once each, and no more of them than a host takes.
func mergeCredentials(first, second []string) (merged []string) {
	for _, value := range slices.Concat(first, second) {
		if len(merged) < wire.MaxCredentials && !slices.Contains(merged, value) {
			merged = append(merged, value)
		}
	}
	return merged
}

func envFileLines(dir string) []string {
	path := filepath.Join(dir, ".env")
	// Reading a named pipe would never end.
	if info, err := os.Stat(path); dir == "" || err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFile {
		return nil
	}
	text, _ := os.ReadFile(path) // Masking by form still holds without the file.
	return strings.Split(string(text), "\n")
}

// unquoted returns the value of an assignment without its quotes, or without a comment after it.
func unquoted(value string) string {
	value = strings.TrimSpace(value)
	end := " #"
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		end, value = value[:1], value[1:]
	}
	value, _, _ = strings.Cut(value, end)
	return strings.TrimSpace(value)
}

// namesCredential is true for a name such as API_KEY, and false for one such as API_KEY_FILE, which only says where a credential is.
func namesCredential(name string) bool {
	name = "_" + strings.ToUpper(strings.TrimPrefix(strings.TrimSpace(name), "export ")) + "_"
	has := func(part string) bool { return strings.Contains(name, part) }
	endsIn := func(word string) bool { return strings.HasSuffix(name, "_"+word+"_") }
	return name != "_PWD_" &&
		slices.ContainsFunc(strings.Fields("SECRET TOKEN PASSW PASSPHRASE CREDENTIAL APIKEY _KEY_ _PASS_ _PWD_ _PAT_ _AUTH_"), has) &&
		!slices.ContainsFunc(strings.Fields("FILE PATH DIR SOCK URL URI HOST NAME USER USERNAME ID TYPE MODE"), endsIn)
}

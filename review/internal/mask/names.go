package mask

import (
	"slices"
	"strings"
)

var (
	// secretEndings end a name that holds a credential, however its words are joined.
	secretEndings = strings.Fields(`password passwd passphrase secret token apikey accesskey secretkey privatekey
		authkey signingkey encryptionkey masterkey licensekey accountkey sessionkey keybase credential credentials
		authorization cookie sessionid bearer pgpass dbpass storepass keypass requirepass`)
	// secretWords do so only as a word of their own: "bypass" and "monkey" hold nothing.
	secretWords = strings.Fields(`pass pwd pw key auth pat dsn sig signature jwt`)
	// qualifiers may follow such a word, as in API_KEY_PROD.
	qualifiers = strings.Fields(`value string prod production staging dev test live old new b64 base64`)
	// plainKeys are the words before "key" that make it a lookup key.
	plainKeys = strings.Fields(`sort primary foreign partition cache public pub hash row object map dict group range host`)
	// tokenPrefixes start the tokens of well-known services.
	tokenPrefixes = strings.Fields(`sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_
		glpat- glrt- xoxb- xoxp- xoxa- xoxr- xoxs- xapp- AKIA ASIA AIza ya29. GOCSPX- hf_ npm_ pypi- dop_v1_ doo_v1_ gsk_
		xai- pplx- r8_ SG. shpat_ shpss_ tskey- hvs. lin_api_ ntn_ sbp_ tvly- dckr_pat_ AGE-SECRET-KEY- eyJ`)
)

// SecretName reports whether a variable, flag, header or field of this name holds a credential.
func SecretName(name string) bool {
	if len(name) > maxName || name == "PWD" {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || r == '-' || r == '.' })
	if len(words) == 0 || words[0] == "no" || words[0] == "ask" {
		return false
	}
	last := words[len(words)-1]
	if len(words) > 1 && (slices.Contains(qualifiers, last) || strings.Trim(last, digits) == "") {
		// Alone, the short words say too little: "auth_test" and "pass_1" hold nothing.
		words = words[:len(words)-1]
		last = words[len(words)-1]
		if len(words) == 1 && slices.Contains(secretWords, last) {
			return false
		}
	}
	if last == "key" {
		return len(words) > 1 && !slices.Contains(plainKeys, words[len(words)-2]) || name == "KEY"
	}
	joined := strings.TrimRight(strings.Join(words, ""), "0123456789")
	return slices.Contains(secretWords, last) || name == "SSHPASS" || strings.HasSuffix(name, "Pass") || strings.HasSuffix(name, "Pwd") ||
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(joined, ending) })
}

// tokenShaped reports whether word is recognisably a service's token.
func tokenShaped(word string) bool {
	if len(word) < 20 {
		return false
	}
	for _, prefix := range tokenPrefixes {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			// Words joined by dashes, as in "sk-learn-model-selection", are a name.
			return strings.ContainsAny(rest, digits) || !strings.ContainsAny(rest, "-_.")
		}
	}
	return false
}

// longerThanWords is a length that few words of prose or names of programs reach.
const longerThanWords = 16

// Opaque reports whether value looks drawn at random, so that it tells a reader nothing.
func Opaque(value string) bool {
	if len(value) >= longerThanWords && strings.Trim(value, letters) == "" {
		return true
	}
	return len(value) >= 12 && strings.ContainsAny(value, digits) && strings.Trim(value, digits+".-:") != "" &&
		!strings.ContainsAny(value, " \t\n$`;|&<>()") && !pathLike(value)
}

func pathLike(value string) bool {
	// One random key in 64 starts with a slash.
	if len(value) >= 32 && !strings.ContainsAny(value, "._-") && strings.Count(value, "/") <= 3 && value != strings.ToLower(value) {
		return false
	}
	return strings.HasPrefix(value, "/") || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../")
}

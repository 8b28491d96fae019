package secrets

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// isSecretName takes the words of a variable's name, in capitals.
func isSecretName(words []string) bool {
	if len(words) == 0 || isPublicName(words) {
		return false
	}
	// TOKEN_TTL and KEY_FILE are about a secret, and are not one.
	if isOneOf(words[len(words)-1], "FILE PATH DIR NAME TTL EXPIRY EXPIRES EXPIRATION TIMEOUT LENGTH SIZE LIMIT ALGORITHM TYPE HEADER PREFIX ENABLED ROUNDS REGION USER USERNAME HOST PORT DOMAIN PROVIDER METHOD MODE IN SECONDS MINUTES DAYS") {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return isOneOf(word, "KEY KEYS PASS PWD PW PIN PAT SALT PEPPER AUTH AUTHORIZATION CREDENTIAL CREDENTIALS CREDS SECRETS SIG SIGNATURE MNEMONIC") ||
			hasAny(word, "SECRET TOKEN PASSWORD PASSWD PASSPHRASE APIKEY ACCESSKEY SECRETKEY PRIVATEKEY", strings.HasSuffix)
	})
}

func isPublicName(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, "PUBLIC PUBLISHABLE COMMIT SHA REVISION VERSION") }) &&
		!slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, "SECRET PASSWORD TOKEN") })
}

// isPlaceholder spots what stands where a secret could, and is none.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, lower)
	return strings.Trim(letters, "x0") == "" || letters == "1" ||
		isOneOf(letters, "true false yes no on off none null nil empty test dummy example todo secret password pass changeme changeit postgres root admin ollama lmstudio notneeded nokey placeholder") ||
		hasAny(lower, "your_ your- ./ ../ ~/ "+maskStart, strings.HasPrefix) ||
		value[0] == '/' && isOneOf(filepath.Ext(lower), ".json .pem .key .crt .p12 .txt") ||
		strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}") ||
		strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">") ||
		value[0] == '$' && strings.Trim(value[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

// isDistinctive tells a value that can be masked wherever it appears from a
// word or a number that is bound to turn up in ordinary text.
func isDistinctive(value string) bool {
	isWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) })
	isNumber := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsDigit(r) })
	return len(value) >= 2*minLength || len(value) >= minLength && !isWord && !isNumber
}

// mayBeIdentifier spots SORT_KEY=created_at, whose value the code is full of.
func mayBeIdentifier(words []string, value string) bool {
	others := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return isOneOf(word, "KEY KEYS AUTH") })
	return !isSecretName(others) && len(value) < 20 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_-.:") == "" &&
		!slices.ContainsFunc(others, func(word string) bool {
			return isOneOf(word, "API APP ACCESS PRIVATE MASTER SIGNING ENCRYPTION LICENSE")
		})
}

// hasKeyPrefix knows how the keys of common services begin.
func hasKeyPrefix(value string) bool {
	const prefixes = "sk- sk_ rk_ gsk_ ghp_ gho_ ghs_ github_pat_ glpat- xoxb- xoxp- xapp- AKIA ASIA AIza nvapi- hf_ npm_ pypi- whsec_ SG. eyJ"
	return len(value) >= 2*minLength && hasAny(value, prefixes, strings.HasPrefix)
}

// isRandom looks for a long run in which letters, capitals and digits keep
// alternating, as they don't in names, paths and versions.
func isRandom(value string) bool {
	runs := strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' })
	return slices.ContainsFunc(runs, func(run string) bool {
		changes := 0
		for i := 1; i < len(run); i++ {
			if run[i]>>5 != run[i-1]>>5 { // ASCII has digits, capitals and small letters in blocks of 32
				changes++
			}
		}
		return len(run) >= 20 && 3*changes >= len(run) && strings.ContainsAny(run, "0123456789")
	})
}

func isOneOf(word, list string) bool {
	return hasAny(word, list, func(a, b string) bool { return a == b })
}

func hasAny(text, list string, test func(text, entry string) bool) bool {
	for entry := range strings.FieldsSeq(list) {
		if test(text, entry) {
			return true
		}
	}
	return false
}

package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file judges one name and its text. It runs for every string of a build, so each
// regular expression stands behind a cheap test that nearly all strings fail.

// credentialForms are the credentials that their form alone gives away, by a piece of text that each must contain.
// The group of an expression, if it has one, is the secret itself.
var credentialForms = []struct {
	clue    string
	pattern func() *regexp.Regexp
}{
	{"PRIVATE KEY-----", lazily(`-----BEGIN [A-Z ]*PRIVATE KEY-----\s*[\w+/-]{8}`)},
	{"@", lazily(`://[^/\s:@]*:([^/\s@$<{%(*'"][^/\s@]*)@`)},
	{"@tcp(", lazily(`[^/\s:@]+:([^/\s@$<{%(*'"][^/\s@]*)@tcp\(`)},
	{"AKIA", lazily(`\bAKIA[0-9A-Z]{16}\b`)},
	{"gh", lazily(`\bgh[pousr]_\w{30}`)},
	{"github_pat_", lazily(`\bgithub_pat_\w{30}`)},
	{"glpat-", lazily(`\bglpat-[\w-]{20}`)},
	{"xox", lazily(`\bxox[abprs]-[\w-]{10}`)},
	{"hooks.slack.com/", lazily(`hooks\.slack\.com/services/\w+/\w+/\w{16}`)},
	{"live", lazily(`\bsk[-_]live[-_]\w{8}`)},
	{"eyJ", lazily(`\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8}`)},
	{"AGE-SECRET-KEY-", lazily(`AGE-SECRET-KEY-1\w{20}`)},
	{"Key=", lazily(`\b(?:AccountKey|SharedAccessKey)=([\w+/]{16,})`)},
	{"=", lazily(`;\s*(?i:password|pwd)=([^;\s$<{%('"][^;\s]*)`)},
	// Redis and Valkey part a name from its value by a space, in their files and on their command lines.
	{"requirepass", lazily(`(?m)(?:^[ \t]*|--)requirepass[ \t]+["']?([^\s$<{%('"][^\s"']*)`)},
	{"masterauth", lazily(`(?m)(?:^[ \t]*|--)masterauth[ \t]+["']?([^\s$<{%('"][^\s"']*)`)},
	{"?", lazily(`://\S*[?&](?i:password|pwd|sig|(?:access_?|auth_?)?token|api_?key|client_?secret)=([^&\s$<{%('"][^&\s"']*)`)},
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Recognizable reports whether text holds a credential by its form alone: a
// private key, a well-known token, or a password in a URL or a connection string.
func Recognizable(text string) bool { return recognize(text) != nil }

// recognize returns the match of the first credential in text, and then its secret part if that is less.
func recognize(text string) []string {
	if len(text) < minInValue {
		return nil
	}
	has := bytesOf(text)
	for i, form := range credentialForms {
		if !has.covers(clueBytes[i]) || !strings.Contains(text, form.clue) {
			continue
		}
		if match := form.pattern().FindStringSubmatch(text); match != nil {
			return match
		}
	}
	return nil
}

// A byteSet holds the ASCII characters of a text. One pass for it saves a search for each clue.
type byteSet [2]uint64

func bytesOf(text string) (set byteSet) {
	for i := range len(text) {
		set[text[i]/64%2] |= 1 << (text[i] % 64)
	}
	return set
}

func (s byteSet) covers(other byteSet) bool { return other[0]&^s[0] == 0 && other[1]&^s[1] == 0 }

var clueBytes = func() (sets []byteSet) {
	for _, form := range credentialForms {
		sets = append(sets, bytesOf(form.clue))
	}
	return sets
}()

var (
	// flags are the values of a switch, such as REQUIRE_TOKEN.
	flags = []string{"", "true", "false", "yes", "no", "on", "off", "0", "1", "none", "null", "enabled", "disabled", "required", "optional"}
	// pointers start what only says where the secret is: a path, a placeholder, an address.
	pointers = []string{"/", "./", "$(", "${", "$__", "{{", "<", "arn:", "@Microsoft.KeyVault", "http://", "https://", "file:", "vault:"}

	// secretEndings end the names that are for a secret wherever they stand.
	secretEndings = []string{
		"password", "passwd", "passphrase", "token", "apikey", "accesskey", "accountkey", "licensekey", "secretkeybase",
		"clientsecret", "sharedsecret", "apisecret", "appsecret", "jwtsecret", "cookiesecret", "sessionsecret", "requirepass", "masterauth",
	}
	// doubtfulEndings do so for a setting. A field of an object that is named so more often names a Secret, or a key in one.
	doubtfulEndings = []string{"secret", "secretkey", "privatekey", "signingkey", "encryptionkey", "masterkey", "credential", "credentials"}
	// shortEndings count only as a whole word: DB_PASS, but not bypass.
	shortEndings = []string{"pass", "pwd", "pw"}
)

// endsWith reports whether name ends with a lower-case word, in whatever case, and with whatever separators.
func endsWith(name, ending string) bool {
	for i := len(name) - 1; i >= 0 && ending != ""; i-- {
		const lowerCaseBit = 0x20
		switch c := name[i]; {
		case c|lowerCaseBit == ending[len(ending)-1]:
			ending = ending[:len(ending)-1]
		case !isSeparator(c):
			return false
		}
	}
	return ending == ""
}

// mayNameSecret rules out most names by their last two letters alone.
func mayNameSecret(name string) bool {
	last := len(name) - 1
	if last < 1 || isSeparator(name[last]) || isSeparator(name[last-1]) {
		return last >= 1
	}
	return lastPairs[name[last-1]%32]&(1<<(name[last]%32)) != 0
}

// lastPairs has a bit for the last two letters of each ending. Modulo 32, the cases of a letter are equal.
var lastPairs = func() (pairs [32]uint32) {
	for _, ending := range slices.Concat(secretEndings, doubtfulEndings, shortEndings) {
		pairs[ending[len(ending)-2]%32] |= 1 << (ending[len(ending)-1] % 32)
	}
	return pairs
}()

func isSeparator(c byte) bool { return c == '_' || c == '-' || c == '.' || c == ' ' }

func endsWithAny(name string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return endsWith(name, ending) })
}

func endsWithWord(name string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		start := len(name) - len(word)
		return start >= 0 && strings.EqualFold(name[start:], word) && (start == 0 || isSeparator(name[start-1]))
	})
}

// Likely guesses whether a setting, such as an environment variable, holds a secret.
// A flag, a path and a placeholder are none, whatever they are called.
func Likely(name, text string) bool { return isNamedSecret(name, text, true) || Recognizable(text) }

// isNamedSecret is the half of [Likely] that goes by the name. isSetting is false for a field of an object.
func isNamedSecret(name, text string, isSetting bool) bool {
	isSure := endsWithAny(name, secretEndings) || endsWithWord(name, shortEndings)
	if !isSure && !endsWithAny(name, doubtfulEndings) {
		return false
	}
	isPointer := slices.ContainsFunc(pointers, func(start string) bool { return strings.HasPrefix(text, start) })
	if isPointer || slices.Contains(flags, strings.ToLower(text)) || standsForValue().MatchString(text) {
		return false
	}
	return isSure || isSetting || !isObjectName(text)
}

var (
	// standsForValue matches an ARM expression, and a variable of the shell.
	standsForValue = lazily(`^(\[\w+\(.*\]|\$[A-Z_][A-Z_0-9]*)$`)
	objectName     = lazily(`^([a-z][a-z0-9]*([-._/][a-z0-9]+)*|[A-Z]+(_[A-Z]+)*|[a-z]+([A-Z][a-z]+)+)$`)
	randomRun      = lazily(`[0-9][a-z]+[0-9]+[a-z]+[0-9]`)
)

// isObjectName reports whether text reads as the name of an object or a key, such as db-credentials or tls.key.
func isObjectName(text string) bool {
	return objectName().MatchString(text) && !randomRun().MatchString(text)
}

var (
	assignment = lazily(`([\w-]+)=["']?(\w[^\s"']{3,})`)
	// entry matches a line of YAML, JSON, INI or properties, or a flag, that gives a name one word.
	entry = lazily(`(?m)([\w.-]*(?i:pass|pwd|secret|token|key|credential)[\w.-]*)["']?(?:[ \t]*=[ \t]*|:[ \t]+|":)["']?([^\s"',;&]{4,})(?:["',;&]|[ \t]*\r?$|[ \t]+[-#])`)
)

// Assigned reports whether a script holds a credential, or gives a variable a value that is [Likely] one.
func Assigned(script string) bool {
	for _, m := range assignment().FindAllStringSubmatch(script, -1) {
		if Likely(m[1], m[2]) {
			return true
		}
	}
	return Recognizable(script)
}

// embedded returns the secrets within a longer text, such as a file of settings or a command line.
func embedded(text string) (secrets []string) {
	if match := recognize(text); match != nil {
		secrets = append(secrets, match[len(match)-1])
	}
	if !strings.ContainsAny(text, "= \"") || !mentionsSecret(text) {
		return secrets
	}
	for line := range strings.Lines(text) {
		if !mentionsSecret(line) || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, m := range entry().FindAllStringSubmatch(line, -1) {
			isCode := strings.ContainsAny(m[2], "(){}[]") || strings.HasPrefix(m[2], "$")
			if !isCode && isNamedSecret(m[1], m[2], m[1] == strings.ToUpper(m[1])) {
				secrets = append(secrets, m[2])
			}
		}
	}
	return secrets
}

// mentions are the middles of the words that a secret's name has, as they are in either case.
var mentions = []string{"ass", "ASS", "pwd", "PWD", "ecret", "ECRET", "oken", "OKEN", "key", "Key", "KEY", "redential", "REDENTIAL"}

func mentionsSecret(text string) bool {
	return slices.ContainsFunc(mentions, func(middle string) bool { return strings.Contains(text, middle) })
}

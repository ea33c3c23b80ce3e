package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	credential = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----\s*[\w+/-]{8}|\bAKIA[0-9A-Z]{16}\b|\bgh[pousr]_\w{30}|\bxox[abprs]-[\w-]{10}|\bsk[-_]live[-_]\w{8}` +
			`|://[^/\s:@]*:[^/\s@$<{%(*'"][^/\s@]*@|\bAccountKey=[\w+/]{16}|;\s*(?i:password|pwd)=[^;\s$<{%('"]`)
	})
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w-]+)=["']?(\w[^\s"']{3,})`) })
	separators = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("_", "", "-", "", ".", "", " ", "") })
)

// Recognizable reports whether text holds a credential by its form alone: a
// private key, a well-known token, or a password in a URL or a connection string.
func Recognizable(text string) bool { return len(text) >= minInValue && credential().MatchString(text) }

// Likely guesses whether a setting, such as an environment variable, holds a secret.
// A flag, a path and a placeholder are none, whatever they are called.
func Likely(name, text string) bool {
	if Recognizable(text) {
		return true
	}
	if slices.Contains([]string{"", "true", "false", "yes", "no", "on", "off", "0", "1", "none", "null"}, strings.ToLower(text)) ||
		slices.ContainsFunc([]string{"/", "$(", "${", "{{", "arn:", "@Microsoft.KeyVault", "http://", "https://"}, func(start string) bool { return strings.HasPrefix(text, start) }) {
		return false
	}
	lower := strings.ToLower(name)
	if lower == "pass" || strings.HasSuffix(lower, "_pass") || strings.HasSuffix(lower, "_pwd") {
		return true
	}
	return slices.ContainsFunc([]string{
		"password", "passwd", "passphrase", "secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "accountkey",
		"signingkey", "encryptionkey", "masterkey", "licensekey", "credential",
	}, func(ending string) bool { return strings.HasSuffix(separators().Replace(lower), ending) })
}

// Assigned reports whether a script holds a credential, or gives a variable a value that is [Likely] one.
func Assigned(script string) bool {
	for _, m := range assignment().FindAllStringSubmatch(script, -1) {
		if Likely(m[1], m[2]) {
			return true
		}
	}
	return Recognizable(script)
}

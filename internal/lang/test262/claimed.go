package main

import (
	"regexp"
	"strings"
)

var claimedFolders = []string{
	"built-ins/Array", "built-ins/Boolean", "built-ins/Date", "built-ins/Error", "built-ins/JSON", "built-ins/Map",
	"built-ins/Math", "built-ins/NativeErrors", "built-ins/Number", "built-ins/Object", "built-ins/RegExp",
	"built-ins/Set", "built-ins/String", "built-ins/decodeURI", "built-ins/decodeURIComponent", "built-ins/encodeURI",
	"built-ins/encodeURIComponent", "built-ins/isFinite", "built-ins/isNaN", "built-ins/parseFloat", "built-ins/parseInt",
	"language/block-scope", "language/computed-property-names", "language/destructuring", "language/expressions",
	"language/literals", "language/rest-parameters", "language/statements", "language/types",
}

var (
	frontMatter = regexp.MustCompile(`(?s)/\*---(.*?)---\*/`)
	lineComment = regexp.MustCompile(`(?m)^\s*//.*$`)
	includes    = regexp.MustCompile(`includes:\s*\[(.*?)\]`)

	// notForModules marks a case that expects a syntax error, or needs sloppy mode, a host or an event loop.
	notForModules = regexp.MustCompile(`negative:|flags:.*\b(noStrict|async|module|raw)\b`)

	// unclaimed matches the use of what docs/language.md lists as not supported.
	unclaimed = regexp.MustCompile(`\b(Symbol|Proxy|Reflect|BigInt|Promise|Temporal|Intl|eval|Function|globalThis|async|await|yield|using|` +
		`\w*ArrayBuffer|\w+\d+(Clamped)?Array|definePropert\w+|getOwnPropertyDescriptors?|setPrototypeOf|__proto__|` +
		`preventExtensions|isExtensible|seal|isSealed)\b|\$262|\b\d+n\b|function\s*\*|[{;\s]\*\s*[#\w\[]+.*\(|` +
		`new (Boolean|Number|String)\b|\.prototype(\.\w+|\[.*\])? = `)
)

type testCase struct{ path, meta, body string }

func readCase(path, text string) testCase {
	c := testCase{path: path, body: text}
	if at := frontMatter.FindStringSubmatchIndex(text); at != nil {
		c.meta = text[at[2]:at[3]]
		c.body = text[at[1]:]
	}
	return c
}

// runnable reports whether c can be the body of a module, with nothing but our harness.
func (c testCase) runnable() bool {
	if c.meta == "" || notForModules.MatchString(c.meta) {
		return false
	}
	// These walk all of Unicode, which takes hours.
	if strings.Contains(c.path, "/generated/") {
		return false
	}
	needs := includes.FindStringSubmatch(c.meta)
	return needs == nil || needs[1] == "compareArray.js"
}

func (c testCase) claimed() bool {
	return !unclaimed.MatchString(lineComment.ReplaceAllString(c.body, ""))
}

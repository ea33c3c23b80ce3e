package armexpr

import (
	"regexp"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// looseToken finds a string in either kind of quotes, a comment, a bare key, a fraction, or a comma before the end of a list.
var looseToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//[^\n]*|/\*.*?\*/|[A-Za-z_$][\w$]*\s*:|\d*\.\d+|,\s*[}\]]`)
})

// json reads text as ARM does, which also takes comments, single quotes, bare keys, .25, line breaks in strings and trailing commas.
func (c *call) json(text string) value.Value {
	if v, err := value.DecodeJSON(text); err == nil {
		return v
	}
	escapes := strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, `'`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	strict := looseToken().ReplaceAllStringFunc(strings.TrimPrefix(text, "\uFEFF"), func(token string) string {
		switch inner := token[:len(token)-1]; token[0] {
		case '"', '\'':
			return `"` + escapes.Replace(inner[1:]) + `"`
		case '/':
			return ""
		case '.':
			return "0" + token
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			return token
		case ',':
			return token[1:]
		default:
			return `"` + strings.TrimSpace(inner) + `":`
		}
	})
	v, err := value.DecodeJSON(strict)
	if err != nil {
		return c.fail("the text is not JSON")
	}
	return v
}

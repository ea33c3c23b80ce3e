package armexpr

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func dateFunctions() map[string]function {
	return map[string]function{
		"utcnow": {0, 1, func(c *call) value.Value {
			now, _ := c.moment()
			return c.formatDate(now, cmp.Or(c.optional(0).Str(), "yyyyMMddTHHmmssZ"))
		}},
		"newguid": {0, 0, func(c *call) value.Value {
			_, seed := c.moment()
			return value.String(guid(seed + strconv.Itoa(c.expr.Offset)))
		}},
		"datetimeadd": {2, 3, dateTimeAdd},
		"datetimetoepoch": {1, 1, func(c *call) value.Value {
			t, _ := c.date(0)
			return number(t.Unix())
		}},
		"datetimefromepoch": {1, 1, func(c *call) value.Value { return value.String(time.Unix(c.int(0), 0).UTC().Format(time.RFC3339)) }},
	}
}

// moment asks the host for what ARM would draw anew in each deployment.
func (c *call) moment() (now time.Time, seed string) {
	if c.defaultOf == "" {
		c.fail("it can only be used in the default of a parameter")
		return now, ""
	}
	p := c.Parameters[c.defaultOf]
	secure := p.Secure || p.Parts.definitions != nil
	c.volatile = true
	c.generated = c.generated || secure
	return c.host.Moment(c.Scope, c.defaultOf, secure)
}

// dateLayouts are those that a date may be written in.
var dateLayouts = []string{
	time.RFC3339, "2006-01-02 15:04:05Z07:00", "20060102T150405Z07:00", "2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04Z07:00",
	"2006-01-02T15:04", time.DateOnly, "20060102", "01/02/2006 15:04:05", "1/2/2006 3:04:05 PM", "01/02/2006", "1/2/2006", time.RFC1123,
}

func (c *call) date(i int) (t time.Time, layout string) {
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, c.str(i)); err == nil {
			return t.UTC(), layout
		}
	}
	c.fail("expected a date such as 2025-01-31T12:00:00Z")
	return t, ""
}

var duration = sync.OnceValue(func() *regexp.Regexp {
	const n = `(\d{1,9})`
	return regexp.MustCompile(`^(-?)P(?:` + n + `Y)?(?:` + n + `M)?(?:` + n + `W)?(?:` + n + `D)?(?:T(?:` + n + `H)?(?:` + n + `M)?(?:` + n + `(?:\.\d+)?S)?)?$`)
})

func dateTimeAdd(c *call) value.Value {
	t, layout := c.date(0)
	match := duration().FindStringSubmatch(strings.ToUpper(c.str(1)))
	if match == nil || strings.Join(match[2:], "") == "" {
		return c.fail("expected a duration such as P1Y or -PT30M")
	}
	part := func(i int) int {
		n, _ := strconv.Atoi(match[1] + match[i]) // one that is left out is 0
		return n
	}
	// As in .NET, a month later than 31 January is the last day of February.
	month := t.Month() + time.Month(12*part(2)+part(3))
	day := min(t.Day(), time.Date(t.Year(), month+1, 0, 0, 0, 0, 0, time.UTC).Day())
	t = time.Date(t.Year(), month, day+7*part(4)+part(5), t.Hour()+part(6), t.Minute()+part(7), t.Second()+part(8), t.Nanosecond(), time.UTC)
	if len(c.args) > 2 {
		return c.formatDate(t, c.str(2))
	}
	return value.String(t.Format(layout))
}

// standardFormats are .NET's formats of one letter, in the invariant culture.
var standardFormats = map[string]string{
	"d": "MM/dd/yyyy", "D": "dddd, dd MMMM yyyy", "t": "HH:mm", "T": "HH:mm:ss", "g": "MM/dd/yyyy HH:mm", "G": "MM/dd/yyyy HH:mm:ss",
	"f": "dddd, dd MMMM yyyy HH:mm", "F": "dddd, dd MMMM yyyy HH:mm:ss", "U": "dddd, dd MMMM yyyy HH:mm:ss",
	"m": "MMMM dd", "M": "MMMM dd", "y": "yyyy MMMM", "Y": "yyyy MMMM", "s": "yyyy-MM-ddTHH:mm:ss", "u": "yyyy-MM-dd HH:mm:ssZ",
	"o": "yyyy-MM-ddTHH:mm:ss.fffffffZ", "O": "yyyy-MM-ddTHH:mm:ss.fffffffZ",
	"r": "ddd, dd MMM yyyy HH:mm:ss 'GMT'", "R": "ddd, dd MMM yyyy HH:mm:ss 'GMT'",
}

// goLayouts hold Go's layout for each run of a letter in a custom format, by the run's length.
var goLayouts = map[byte][]string{
	'y': {"06", "06", "2006"}, 'M': {"1", "01", "Jan", "January"}, 'd': {"2", "02", "Mon", "Monday"},
	'h': {"3", "03"}, 'm': {"4", "04"}, 's': {"5", "05"}, 't': {"PM"}, 'z': {"-07", "-07", "-07:00"}, 'K': {"Z07:00"},
}

// formatDate writes t in a standard or custom format of .NET.
func (c *call) formatDate(t time.Time, format string) value.Value {
	if len(format) == 1 {
		if format = standardFormats[format]; format == "" {
			return c.fail("there is no such standard format")
		}
	}
	var b strings.Builder
	for format != "" {
		letter := format[0]
		n := len(format) - len(strings.TrimLeft(format, format[:1]))
		switch layouts := goLayouts[letter]; {
		case layouts != nil:
			b.WriteString(t.Format(layouts[min(n, len(layouts))-1]))
		case letter == 'H':
			fmt.Fprintf(&b, "%0*d", min(n, 2), t.Hour())
		case letter == 'f' || letter == 'F':
			b.WriteString(fmt.Sprintf("%09d", t.Nanosecond())[:min(n, 7)])
		case letter == '\'' || letter == '"':
			quoted, _, _ := strings.Cut(format[1:], format[:1])
			b.WriteString(quoted)
			n = min(len(quoted)+2, len(format))
		case letter == '\\' && len(format) > 1:
			b.WriteByte(format[1])
			n = 2
		case letter != '%':
			b.WriteByte(letter)
			n = 1
		}
		format = format[max(n, 1):]
	}
	return value.String(b.String())
}

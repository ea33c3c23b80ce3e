package eval

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Dates are in UTC throughout: the machine's zone must not change a build.

// dateParts are a date's fields, in the order of datePartNames. The month counts from 0.
type dateParts [7]float64

var datePartNames = [...]string{"FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"}

const (
	firstTimePart = 3
	millisPerDay  = 86_400_000
	maxMillis     = 100_000_000 * millisPerDay
)

func partsOf(t time.Time) dateParts {
	var parts dateParts
	for i, n := range []int{t.Year(), int(t.Month()) - 1, t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1e6} {
		parts[i] = float64(n)
	}
	return parts
}

// millis returns the instant, or NaN. A part may pass its range, and then carries over.
func (p dateParts) millis() float64 {
	for i := range p {
		p[i] = math.Trunc(p[i])
	}
	const farPastAnyDate = 1e8 // in years or months
	if inRange := math.Abs(p[0]) < farPastAnyDate && math.Abs(p[1]) < farPastAnyDate; !inRange {
		return math.NaN()
	}
	month := time.Date(int(p[0]), time.Month(p[1]+1), 1, 0, 0, 0, 0, time.UTC)
	day := float64(month.Unix()/86_400) + p[2] - 1
	// The conversions keep Go from fusing a product with a sum, which rounds differently.
	clock := float64(p[3]*3_600_000) + float64(p[4]*60_000) + float64(p[5]*1000) + p[6]
	return clipTime(float64(day*millisPerDay) + clock)
}

func clipTime(millis float64) float64 {
	if math.Abs(millis) <= maxMillis {
		return float64(int64(millis))
	}
	return math.NaN()
}

func dateGlobal() builtin {
	clock := func(c *call) any {
		panic(c.refuse(c.span, `a build gives the same bytes every time: write new Date("2030-01-01T00:00:00Z"), or use a build parameter`,
			"the current time is not available in a build"))
	}
	construct := func(c *call) any {
		switch {
		case len(c.args) == 0:
			return clock(c)
		case len(c.args) > 1:
			return &entity.Date{Millis: c.dateFromParts()}
		}
		if other, ok := c.arg(0).Data.(*entity.Date); ok {
			return new(*other)
		}
		given := c.primitive(c.arg(0))
		if is[string](given) {
			return &entity.Date{Millis: c.parseDate(given.Str())}
		}
		return &entity.Date{Millis: clipTime(c.number(given))}
	}
	return builtin{call: clock, new: construct, statics: table(functions{
		"now":   clock,
		"UTC":   func(c *call) any { return c.dateFromParts() },
		"parse": func(c *call) any { return c.parseDate(c.str(0)) },
	})}
}

func (c *call) dateFromParts() float64 {
	parts := dateParts{math.NaN(), 0, 1}
	for i := range min(len(c.args), len(parts)) {
		parts[i] = c.num(i)
	}
	if year := math.Trunc(parts[0]); year >= 0 && year <= 99 {
		parts[0] = 1900 + year
	}
	return parts.millis()
}

var isoDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4}|[+-]\d{6})(?:-(\d\d)(?:-(\d\d))?)?` +
		`(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)?(?:Z|([+-])(\d\d):?(\d\d))?)?$`)
})

const (
	utcLayout  = "Mon, 02 Jan 2006 15:04:05 GMT"
	dayLayout  = "Mon Jan 02 2006"
	timeLayout = "15:04:05 GMT+0000 (Coordinated Universal Time)"
)

func (c *call) parseDate(text string) float64 {
	if m := isoDate().FindStringSubmatch(text); m != nil {
		return parseISODate(m)
	}
	for _, layout := range []string{utcLayout, dayLayout + " " + timeLayout} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.UnixMilli())
		}
	}
	// Engines guess at much else, each in its own way. None finds a date where there is no digit.
	if strings.ContainsAny(text, "0123456789") {
		panic(c.refuse(c.span, hintDates, "a date in this format is not supported"))
	}
	return math.NaN()
}

const hintDates = "write dates as ISO 8601: 2030-01-01T00:00:00Z"

func parseISODate(m []string) float64 {
	group := func(i int, fallback float64) float64 {
		if n, err := strconv.ParseFloat(m[i], 64); err == nil {
			return n
		}
		return fallback
	}
	millis, _ := strconv.ParseFloat((strings.TrimPrefix(m[7], ".") + "000")[:3], 64)
	p := dateParts{group(1, 0), group(2, 1) - 1, group(3, 1), group(4, 0), group(5, 0), group(6, 0), millis}
	validDay := p[1] >= 0 && p[1] < 12 && p[2] >= 1 && p[2] <= 31 && m[1] != "-000000"
	midnight := p[3] == 24 && p[4]+p[5]+p[6] == 0
	withinDay := p[3] < 24 && p[4] < 60 && p[5] < 60
	validTime := withinDay || midnight
	if !validDay || !validTime || group(9, 0) > 23 || group(10, 0) > 59 {
		return math.NaN()
	}
	offset := group(9, 0)*60 + group(10, 0)
	if m[8] == "-" {
		offset = -offset
	}
	p[4] -= offset
	return p.millis()
}

func (c *call) date() *entity.Date { return c.this.Data.(*entity.Date) }

func instant(millis float64) time.Time { return time.UnixMilli(int64(millis)).UTC() }

func isoText(c *call) any {
	if math.IsNaN(c.date().Millis) {
		panic(c.raise("RangeError", c.span, "invalid date").hint(hintDates))
	}
	t := instant(c.date().Millis)
	if t.Year() < 0 || t.Year() > 9999 {
		return fmt.Sprintf("%+07d", t.Year()) + t.Format(strings.TrimPrefix(entity.DateLayout, "2006"))
	}
	return t.Format(entity.DateLayout)
}

// ifValid returns a method that gives otherwise for an invalid date.
func ifValid(otherwise any, read func(time.Time) any) func(*call) any {
	return func(c *call) any {
		if math.IsNaN(c.date().Millis) {
			return otherwise
		}
		return read(instant(c.date().Millis))
	}
}

func dateText(layout string) func(*call) any {
	return ifValid("Invalid Date", func(t time.Time) any { return t.Format(layout) })
}

// dateSetter returns the method that sets a part. It also takes the later parts of the day, or of the time.
func dateSetter(part int) func(*call) any {
	most := len(datePartNames) - part
	if part < firstTimePart {
		most = firstTimePart - part
	}
	return func(c *call) any {
		before := c.date().Millis
		given := make([]float64, max(1, min(len(c.args), most)))
		for i := range given {
			given[i] = c.num(i)
		}
		if math.IsNaN(before) {
			if part > 0 {
				return before
			}
			before = 0 // a year makes an invalid date valid again
		}
		parts := partsOf(instant(before))
		copy(parts[part:], given)
		return c.moveDate(parts.millis())
	}
}

func (c *call) moveDate(millis float64) any {
	c.date().Millis = millis
	c.noteChange(c.this, c.args...)
	return millis
}

func dateMethods() functions {
	millis := func(c *call) any { return c.date().Millis }
	weekday := ifValid(math.NaN(), func(t time.Time) any { return int(t.Weekday()) })
	methods := functions{
		"getTime":           millis,
		"valueOf":           millis,
		"getDay":            weekday,
		"getUTCDay":         weekday,
		"getTimezoneOffset": ifValid(math.NaN(), func(time.Time) any { return 0 }),
		"setTime":           func(c *call) any { return c.moveDate(clipTime(c.num(0))) },
		"toString":          dateText(dayLayout + " " + timeLayout),
		"toDateString":      dateText(dayLayout),
		"toTimeString":      dateText(timeLayout),
		"toUTCString":       dateText(utcLayout),
		"toISOString":       isoText,
		"toJSON": func(c *call) any {
			if math.IsNaN(c.date().Millis) {
				return value.Null{}
			}
			return isoText(c)
		},
	}
	for part, name := range datePartNames {
		for _, zone := range []string{"", "UTC"} {
			methods["get"+zone+name] = ifValid(math.NaN(), func(t time.Time) any { return partsOf(t)[part] })
			methods["set"+zone+name] = dateSetter(part)
		}
	}
	return methods
}

package eval

import (
	"math"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/entity"
)

// Dates are in UTC throughout: the machine's zone must not change a build.

func dateGlobal() *builtin {
	clock := func(c *call) any {
		panic(c.refuse(c.span, `a build gives the same bytes every time: write new Date("2030-01-01T00:00:00Z"), or use a build parameter`,
			"the current time is not available in a build"))
	}
	return &builtin{name: "Date", call: clock, is: is[*entity.Date], new: func(c *call) any {
		switch {
		case len(c.args) == 0:
			return clock(c)
		case len(c.args) > 1:
			return &entity.Date{Millis: c.dateFromParts()}
		case is[string](c.arg(0)):
			return &entity.Date{Millis: parseDate(c.str(0))}
		}
		return &entity.Date{Millis: math.Trunc(c.num(0))}
	}, statics: table(map[string]func(*call) any{
		"now":   clock,
		"UTC":   func(c *call) any { return c.dateFromParts() },
		"parse": func(c *call) any { return parseDate(c.str(0)) },
	})}
}

func (c *call) dateFromParts() float64 {
	t := time.Date(c.int(0, 1970), time.Month(c.int(1, 0)+1), c.int(2, 1), c.int(3, 0), c.int(4, 0), c.int(5, 0), 0, time.UTC)
	return float64(t.UnixMilli() + int64(c.int(6, 0)))
}

func parseDate(text string) float64 {
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04",
		time.DateOnly, "2006-01", "2006",
	} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.UnixMilli())
		}
	}
	return math.NaN()
}

func (in *Interp) instant(d *entity.Date) time.Time {
	if !finite(d.Millis) {
		panic(in.raise("RangeError", in.at, "invalid date").hint("write dates as ISO 8601: 2030-01-01T00:00:00Z"))
	}
	return time.UnixMilli(int64(d.Millis)).UTC()
}

func (in *Interp) isoDate(d *entity.Date) string { return in.instant(d).Format(entity.DateLayout) }

func dateMethods() map[string]func(*call) any {
	iso := func(c *call) any { return c.text(c.this) }
	millis := func(c *call) any { return c.number(c.this) }
	methods := map[string]func(*call) any{"toISOString": iso, "toJSON": iso, "getTime": millis, "valueOf": millis}
	for name, part := range map[string]func(time.Time) int{
		"FullYear":     time.Time.Year,
		"Date":         time.Time.Day,
		"Hours":        time.Time.Hour,
		"Minutes":      time.Time.Minute,
		"Seconds":      time.Time.Second,
		"Month":        func(t time.Time) int { return int(t.Month()) - 1 },
		"Day":          func(t time.Time) int { return int(t.Weekday()) },
		"Milliseconds": func(t time.Time) int { return t.Nanosecond() / 1e6 },
	} {
		get := func(c *call) any { return part(c.instant(c.this.Data.(*entity.Date))) }
		methods["get"+name], methods["getUTC"+name] = get, get
	}
	return methods
}

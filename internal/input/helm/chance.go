package helm

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// volatile names the template functions that give another result at each call.
var volatile = []string{
	"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4",
	"genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
	"bcrypt", "htpasswd", "encryptAES", "now", "ago",
}

var sprigFunctions = sync.OnceValue(sprig.TxtFuncMap)

// A tape holds the results of volatile functions. The first run of a release
// records them, and every later one gets the same: so a key is generated only once.
type tape struct {
	mu      sync.Mutex
	results map[draw][]reflect.Value
}

// A draw is the nth call of a function in a run.
type draw struct {
	function string
	n        int
}

func (t *tape) used() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.results) > 0
}

// play returns the functions for one run. If altered is set, each result is sure to differ from the recorded one.
func (t *tape) play(altered bool) template.FuncMap {
	functions := template.FuncMap{"keys": sortedKeys, "values": sortedValues}
	for _, name := range volatile {
		original := reflect.ValueOf(sprigFunctions()[name])
		next := draw{function: name}
		functions[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
			next.n++
			results := t.result(next, func() []reflect.Value { return original.Call(arguments) })
			if altered {
				results[0] = alter(results[0], arguments)
			}
			return results
		}).Interface()
	}
	return functions
}

func (t *tape) result(d draw, call func() []reflect.Value) []reflect.Value {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.results[d] == nil {
		if t.results == nil {
			t.results = map[draw][]reflect.Value{}
		}
		t.results[d] = call()
	}
	return slices.Clone(t.results[d])
}

// alter returns a result of the same form that differs in every part, so that no part of it can be the same by chance.
func alter(result reflect.Value, arguments []reflect.Value) reflect.Value {
	switch r := result.Interface().(type) {
	case string:
		return reflect.ValueOf(strings.Map(nextCharacter, r))
	case int: // of randInt, from a least number to below a greatest
		least := int(arguments[0].Int())
		return reflect.ValueOf(least + (r-least+1)%(int(arguments[1].Int())-least))
	case time.Time:
		return reflect.ValueOf(r.AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second + time.Millisecond))
	}
	certificate := reflect.New(result.Type()).Elem()
	for i := range result.NumField() {
		certificate.Field(i).Set(alter(result.Field(i), nil))
	}
	return certificate
}

func nextCharacter(c rune) rune {
	for _, class := range []string{"abcdefa", "ghijklmnopqrstuvwxyzg", "ABCDEFGHIJKLMNOPQRSTUVWXYZA", "01234567890"} {
		if i := strings.IndexRune(class, c); i >= 0 {
			return rune(class[i+1])
		}
	}
	return c
}

// sortedKeys and sortedValues replace sprig's keys and values, whose order is left to chance.
func sortedKeys(tables ...map[string]any) []string {
	keys := []string{}
	for _, table := range tables {
		keys = append(keys, slices.Sorted(maps.Keys(table))...)
	}
	return keys
}

func sortedValues(table map[string]any) []any {
	entries := []any{}
	for _, key := range sortedKeys(table) {
		entries = append(entries, table[key])
	}
	return entries
}

package deploy

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// ARM gives utcNow and newGuid a new value in each deployment, so no plan would ever be clean.
// Here the first apply that uses a parameter's default settles it: the group's record keeps
// the time, and a seed from which the GUIDs are made.

// moments are what the defaults of parameters are made from.
type moments struct {
	seed  string
	times map[string]int64 // seconds since 1970, by the token of a parameter
}

// A clock hands out moments: the recorded ones, and otherwise those of this run.
type clock struct {
	now  time.Time
	seed string
	// secretSeed is for secure parameters. It is never stored, since a reader of tags could then work out a password.
	secretSeed string

	mu   sync.Mutex
	used map[string]int64
}

func newClock(occasion lexicon.Occasion) *clock {
	if occasion.Seed == "" {
		occasion = lexicon.NewOccasion()
	}
	return &clock{now: occasion.Time, seed: occasion.Seed, secretSeed: rand.Text(), used: map[string]int64{}}
}

// hasNewMoments reports whether a default has been evaluated that is not settled yet.
func (s *session) hasNewMoments() bool {
	for key := range s.momentsUsed().times {
		if _, recorded := s.record.times[key]; !recorded {
			return true
		}
	}
	return false
}

// Moment implements [armexpr.Host].
func (h host) Moment(at *armexpr.Scope, parameter string, secure bool) (time.Time, string) {
	m := moduleOf(at)
	for m.outer {
		m = m.parent
	}
	name := m.path() + parameter
	c := h.clock
	if secure {
		return c.now.UTC(), c.secretSeed + name
	}
	seconds := cmp.Or(h.record.times[token(name)], c.now.Unix())
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used[token(name)] = seconds
	return time.Unix(seconds, 0).UTC(), h.seed() + name
}

func (s *session) momentsUsed() moments {
	s.clock.mu.Lock()
	defer s.clock.mu.Unlock()
	if len(s.clock.used) == 0 {
		return moments{}
	}
	return moments{seed: s.seed(), times: maps.Clone(s.clock.used)}
}

// add takes in the moments that m lacks.
func (m *moments) add(more moments) {
	m.seed = cmp.Or(m.seed, more.seed)
	times := map[string]int64{}
	maps.Copy(times, more.times)
	maps.Copy(times, m.times)
	m.times = times
}

func (m moments) packMoments() string {
	items := []string{m.seed}
	for _, key := range slices.Sorted(maps.Keys(m.times)) {
		items = append(items, key+strconv.FormatInt(m.times[key], 36))
	}
	return strings.Join(items, ",")
}

func unpackMoments(text string) moments {
	items := strings.Split(text, ",")
	m := moments{seed: items[0], times: map[string]int64{}}
	for _, item := range items[1:] {
		if seconds, err := strconv.ParseInt(item[min(tokenLength, len(item)):], 36, 64); err == nil {
			m.times[item[:tokenLength]] = seconds
		}
	}
	return m
}

// seed returns the recorded seed, or else one that no other group of this run has.
func (s *session) seed() string {
	return cmp.Or(s.record.seed, digest(s.clock.seed+fold(s.groupID))+digest(fold(s.groupID)+s.clock.seed))
}

package lexicon

import (
	"crypto/rand"
	"time"
)

// An Occasion is the time and the chance that a template may draw on. It is the same for
// every reading of one plan, and is saved with it, so that an apply makes what was shown. It is no secret.
type Occasion struct {
	Time time.Time `json:"time"`
	Seed string    `json:"seed"`
}

// NewOccasion returns the occasion of a plan that is made now.
func NewOccasion() Occasion {
	return Occasion{Time: time.Now().UTC().Truncate(time.Second), Seed: rand.Text()}
}

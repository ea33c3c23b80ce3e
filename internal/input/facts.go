package input

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// A Question asks about a live target. Only the source that it names can read it.
type Question struct {
	Source  string
	Topic   string
	Subject string
}

// An Answer is plain data, or the reason why there is none.
type Answer struct {
	Value   value.Value
	Failure string
}

// An Answerer is a source that asks questions. Its Answer is the only part of a
// source that may reach a network, and no build calls it.
type Answerer interface {
	// Answer returns one answer for each question.
	Answer(ctx context.Context, c *lexicon.Context, questions []Question) []Answer
}

// Facts are the answers that a build may use. They never change, so builds can share them.
// The zero Facts know nothing yet.
type Facts struct {
	answers map[Question]Answer
}

// ErrOffline is the answer to every question in a build that is not for a live target.
var ErrOffline = errors.New("an offline build knows nothing of the live system")

// ErrUnanswered means that the question has been noted. The build will be
// repeated once it is answered, so what the source returns now does not matter.
var ErrUnanswered = errors.New("this needs an answer from the live system that the build was not given")

// Know returns the answer to q. Its error is [ErrOffline], [ErrUnanswered] or the answer's failure.
func (c *Context) Know(q Question) (value.Value, error) {
	if c.Facts == nil {
		return value.Value{}, ErrOffline
	}
	answer, known := c.Facts.answers[q]
	switch {
	case !known:
		if !slices.Contains(c.Unanswered, q) {
			c.Unanswered = append(c.Unanswered, q)
		}
		return value.Value{}, ErrUnanswered
	case answer.Failure != "":
		return value.Value{}, errors.New(answer.Failure)
	}
	return answer.Value, nil
}

// Learn has the sources put questions to the live targets, and returns f with their answers added.
func (f *Facts) Learn(ctx context.Context, c *lexicon.Context, sources []Source, questions []Question) *Facts {
	answers := map[Question]Answer{}
	maps.Copy(answers, f.answers)
	for _, q := range questions {
		answers[q] = Answer{Failure: fmt.Sprintf("no source answers for %s", q.Source)}
	}
	for _, s := range sources {
		answerer, ok := s.(Answerer)
		own := slices.DeleteFunc(slices.Clone(questions), func(q Question) bool { return q.Source != s.Name() })
		if !ok || len(own) == 0 {
			continue
		}
		for i, answer := range answerer.Answer(ctx, c, own) {
			answers[own[i]] = answer
		}
	}
	return &Facts{answers: answers}
}

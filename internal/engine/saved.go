package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

const savedVersion = "v1"

// A SavedPlan is a plan as plan --out stores it. It holds no secret, and nothing that is sent to a
// target: an apply builds source again, and goes ahead only if that gives this very plan.
type SavedPlan struct {
	Version string       `json:"savedPlan"`
	Request savedRequest `json:"request"`
	Plan    *plan.Plan   `json:"plan"`
	Salt    string       `json:"salt"`
	Seals   Seals        `json:"seals"`
}

// A savedRequest is what the plan was asked with, so that the apply need not say it again.
type savedRequest struct {
	Env         string            `json:"env,omitempty"`
	Stack       string            `json:"stack,omitempty"`
	Lexicon     string            `json:"lexicon,omitempty"`
	Settings    lexicon.Settings  `json:"settings,omitempty"`
	SourceFlags input.Flags       `json:"sourceFlags,omitempty"`
	Params      []string          `json:"params,omitempty"`
	ParamsFile  string            `json:"paramsFile,omitempty"`
	Parameters  map[string]string `json:"parameters,omitempty"`
	// Withheld names the parameters that are secrets, and have to be given again.
	Withheld   []string `json:"withheld,omitempty"`
	NoValidate bool     `json:"noValidate,omitempty"`
	OwnedOnly  bool     `json:"owned,omitempty"`
	Select     []string `json:"only,omitempty"`
	Revision   string   `json:"revision,omitempty"`
	plan.Claims
	Occasion lexicon.Occasion `json:"occasion,omitzero"`
}

// Save stores the session's plan in a file.
func (s *Session) Save(path string) error {
	if s.Plan.Unreachable() {
		return errors.New("the plan is not saved, because a target could not be reached")
	}
	for _, root := range s.Roots {
		if err := root.Build.Sealed(); err != nil {
			return fmt.Errorf("the plan is not saved, because %w", err)
		}
	}
	saved := SavedPlan{Version: savedVersion, Request: s.savedRequest(), Plan: s.Plan, Salt: rand.Text()}
	saved.Seals = s.seals(saved.Salt)
	data, err := json.MarshalIndent(saved, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
}

func (s *Session) savedRequest() savedRequest {
	r := &s.request
	saved := savedRequest{
		Env: r.Env, Stack: r.Stack, Lexicon: r.Only, Settings: r.Settings, SourceFlags: r.SourceFlags, ParamsFile: r.ParamsFile,
		NoValidate: r.NoValidate, OwnedOnly: r.OwnedOnly, Select: r.Select, Claims: r.Claims, Parameters: map[string]string{},
		Occasion: r.occasion,
	}
	if s.checkout != nil {
		saved.Revision = s.checkout.commit
	}
	isSecret := func(name, text string) bool {
		feeds := slices.ContainsFunc(s.Roots, func(root *Root) bool { return root.Build.Secrets.ComesFrom(name) })
		return feeds || secret.Likely(name, text) || s.engine.Redact(text) != text
	}
	for _, pair := range r.Params {
		if name, text, _ := strings.Cut(pair, "="); isSecret(name, text) {
			saved.Withheld = append(saved.Withheld, "--param "+name)
		} else {
			saved.Params = append(saved.Params, pair)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
		if isSecret(name, r.Parameters[name]) {
			saved.Withheld = append(saved.Withheld, "--parameter "+name)
		} else {
			saved.Parameters[name] = r.Parameters[name]
		}
	}
	return saved
}

// ReadPlan reads a file that [Session.Save] wrote.
func ReadPlan(path string) (*SavedPlan, error) {
	file, err := source.Read(path, path)
	if err != nil {
		return nil, err
	}
	return ParsePlan(file)
}

// ParsePlan is [ReadPlan] for a file that has been read.
func ParsePlan(file *source.File) (*SavedPlan, error) {
	document, err := codec.ParseJSON(file)
	if err != nil {
		return nil, err
	}
	switch version := document.Get("savedPlan"); {
	case !version.Defined():
		return nil, fmt.Errorf("%s is no saved plan: cantor plan --out writes one", file.Name)
	case version.Str() != savedVersion:
		return nil, source.Errorf(version.Span(), "the plan is saved in the format %s, and this cantor reads %s", version.JSON(), savedVersion)
	}
	saved := &SavedPlan{}
	if err := json.Unmarshal([]byte(document.JSON()), saved); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", file.Name, err)
	}
	if saved.Plan == nil || saved.Salt == "" || saved.Seals.Source == "" {
		return nil, fmt.Errorf("%s is damaged: it lacks its plan or its seals", file.Name)
	}
	return saved, nil
}

// Resume plans again as a saved plan was planned, and returns a session that applies all of it or nothing.
// What r sets goes before what was saved. If the plan has changed, the error is a [*MovedError], and comes with a session.
func (e *Engine) Resume(ctx context.Context, saved *SavedPlan, r Request) (*Session, error) {
	saved.Request.fillIn(&r)
	r.Purpose = ToApply
	r.AllOrNothing = true
	s, err := e.Plan(ctx, r)
	if err != nil {
		return nil, errors.Join(err, saved.Request.reminder())
	}
	s.isSaved = true
	if moves := s.movesFrom(saved); len(moves) > 0 {
		return s, &MovedError{Moves: moves}
	}
	return s, nil
}

func (s *Session) movesFrom(saved *SavedPlan) []string {
	then := saved.Plan
	switch {
	case s.Plan.Env != then.Env:
		return []string{fmt.Sprintf("it was made for the environment %q, not %q", then.Env, s.Plan.Env)}
	case s.Plan.Unreachable():
		return []string{s.Reachable().Error()}
	case !slices.Equal(s.Plan.Places(), then.Places()):
		return []string{fmt.Sprintf("it was made for %s, not %s", strings.Join(then.TargetNames(), " and "), strings.Join(s.Plan.TargetNames(), " and "))}
	}
	if moves := s.Plan.Terms(s.Deletes()).Public().Moves(then.Terms(s.Deletes()).Public(), false); len(moves) > 0 {
		return moves
	}
	var holders []string
	for _, term := range s.Plan.Terms(true).Secret() {
		holders = append(holders, term.Subject)
	}
	switch seals := s.seals(saved.Salt); {
	case seals.Source != saved.Seals.Source:
		move := "source has changed, in a secret or another value that the plan does not show"
		if reminder := saved.Request.reminder(); reminder != nil {
			move += " (" + reminder.Error() + ")"
		}
		return []string{move}
	case seals.Live != saved.Seals.Live:
		return []string{"a live secret has changed in " + phrase.Few(slices.Compact(holders))}
	}
	return nil
}

func (saved savedRequest) reminder() error {
	if len(saved.Withheld) == 0 {
		return nil
	}
	return fmt.Errorf("a saved plan holds no secret, so it needs %s again", strings.Join(saved.Withheld, ", "))
}

// fillIn gives r what was saved, wherever r says nothing. Which variables source may read is never taken from a file.
func (saved savedRequest) fillIn(r *Request) {
	r.occasion = saved.Occasion
	r.Env = cmp.Or(r.Env, saved.Env)
	r.Stack = cmp.Or(r.Stack, saved.Stack)
	r.Only = cmp.Or(r.Only, saved.Lexicon)
	r.ParamsFile = cmp.Or(r.ParamsFile, saved.ParamsFile)
	r.Revision = cmp.Or(r.Revision, saved.Revision)
	r.Params = slices.Concat(saved.Params, r.Params)
	r.Settings = overlaid(saved.Settings, r.Settings)
	r.Parameters = overlaid(saved.Parameters, r.Parameters)
	r.NoValidate = r.NoValidate || saved.NoValidate
	r.OwnedOnly = r.OwnedOnly || saved.OwnedOnly
	r.TakeOver = r.TakeOver || saved.TakeOver
	r.RemoveUnclaimed = r.RemoveUnclaimed || saved.RemoveUnclaimed
	if !r.ReplacesSource() {
		r.SourceFlags = saved.SourceFlags
	}
	if len(r.Select) == 0 {
		r.Select = saved.Select
	}
}

func overlaid[M ~map[K]string, K comparable](under, over M) M {
	both := M{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}

// Refuse returns the result of an apply that never began, because its plan no longer holds.
func (s *Session) Refuse(options ApplyOptions) *plan.Result {
	options.Prune = s.request.deletes()
	s.consent = options.Consent
	s.holdBack()
	return s.abandon(options, plan.Cancelled, "the plan no longer holds")
}

// Package engine holds every workflow and every guard. A front end parses a
// request, calls an [Engine], and shows the answer.
//
// Most workflows begin alike. [Engine.Build] turns source into resources.
// [Engine.Plan] builds, checks the request and the project's policies, and has
// each target compared with what is declared for it; it is the one way to a plan.
// The [Session] that it returns can be applied, reconciled or recorded.
//
// Whatever leaves the engine as text has had the known secrets taken out.
package engine

import (
	"errors"
	"fmt"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
)

// An Engine serves one command, or one request to a server. It is safe for concurrent use.
// Its listeners may be nil.
type Engine struct {
	// Diagnose hears of what a build or a policy found that does not stop the work.
	Diagnose func(source.Diagnostics)
	// Warn hears of any other warning.
	Warn func(message string)
	// Progress hears of work as it goes on, a line at a time.
	Progress func(message string)

	mu      sync.Mutex
	secrets []*secret.Set // of every project that was opened
}

// IsFinal reports whether trying again cannot cure err: it lies in the source or the request.
func IsFinal(err error) bool {
	_, final := errors.AsType[*lexicon.FinalError](err)
	return final
}

// Open finds and reads a project's config.
func (e *Engine) Open(options project.Options) (*project.Project, error) {
	p, err := project.Open(options)
	if err != nil {
		return nil, lexicon.Final(err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.secrets = append(e.secrets, p.Secrets)
	return p, nil
}

// adopt takes on the secrets that another engine has met.
func (e *Engine) adopt(other *Engine) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.secrets = append(e.secrets, other.secrets...)
}

// Redact returns text with (secret) for each secret that the engine has met.
func (e *Engine) Redact(text string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, set := range e.secrets {
		text = set.Redact(text)
	}
	return text
}

// redactError keeps an error's type unless its text has to change.
func (e *Engine) redactError(err error) error {
	if clean := e.Redact(err.Error()); clean != err.Error() {
		return errors.New(clean)
	}
	return err
}

func (e *Engine) diagnose(problems source.Diagnostics) {
	if e.Diagnose != nil && len(problems) > 0 {
		e.Diagnose(problems)
	}
}

func (e *Engine) warn(format string, args ...any) {
	if e.Warn != nil {
		e.Warn(e.Redact(fmt.Sprintf(format, args...)))
	}
}

func (e *Engine) progress(format string, args ...any) {
	if e.Progress != nil {
		e.Progress(e.Redact(fmt.Sprintf(format, args...)))
	}
}

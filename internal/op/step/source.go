package step

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/engine"
)

// A Source stands for a checkout and its variables, so that a worker can tell whether it has those of a run.
type Source struct {
	Commit string `json:"commit,omitempty"`
	// Seal is a slow hash of what the project builds, with Salt.
	Seal string `json:"seal"`
	Salt string `json:"salt"`
}

// Source returns that of the runner's project.
func (r *Runner) Source(ctx context.Context, salt string) Source {
	commit, seal := new(engine.Engine).Seal(ctx, engine.Source{Options: r.Options}, salt)
	return Source{Commit: commit, Seal: seal, Salt: salt}
}

// Matches reports whether both would deploy the same. A worker's files may have been copied, without their repository.
func (s Source) Matches(other Source) bool {
	isOtherCommit := s.Commit != "" && other.Commit != "" && s.Commit != other.Commit
	return s.Seal == other.Seal && !isOtherCommit
}

// MayChangeSource reports whether an activity may leave the checkout other than it found it, as a git pull does.
func MayChangeSource(activity string) bool {
	return slices.Contains([]string{"shell", "shellCmd", "chantBuild", "reconcilePr"}, activity)
}

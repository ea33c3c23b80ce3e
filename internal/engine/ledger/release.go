package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

const releasesFile = "releases.jsonl"

// A Release says that one build of a component went to an environment. Its fields are in the order of their keys.
type Release struct {
	Actor          string `json:"actor"`
	Approver       string `json:"approver,omitempty"`
	Component      string `json:"component"`
	Digest         string `json:"digest"`
	Env            string `json:"env"`
	GitSHA         string `json:"gitSha"`
	ManifestDigest string `json:"manifestDigest,omitempty"`
	RunID          string `json:"runId"`
	Timestamp      string `json:"timestamp"`
	Version        int    `json:"version"`
}

// check names the first required field that is empty.
func (r Release) check() error {
	for _, field := range [][2]string{
		{"component", r.Component}, {"env", r.Env}, {"digest", r.Digest}, {"gitSha", r.GitSHA},
		{"runId", r.RunID}, {"timestamp", r.Timestamp}, {"actor", r.Actor},
	} {
		if strings.TrimSpace(field[1]) == "" {
			return fmt.Errorf("a release record needs its %s", field[0])
		}
	}
	return nil
}

// before compares instants, so that times written with other precision or zones still sort. An unreadable one is the oldest.
func (r Release) before(other Release) bool {
	mine, _ := time.Parse(time.RFC3339, r.Timestamp)
	theirs, _ := time.Parse(time.RFC3339, other.Timestamp)
	return mine.Before(theirs)
}

// Release appends a record.
func (l *Ledger) Release(ctx context.Context, r Release) error {
	if err := CheckName("environment", r.Env); err != nil {
		return err
	} else if err := r.check(); err != nil {
		return err
	}
	r.Version = 1
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return l.Update(ctx, path.Join(r.Env, releasesFile), "Release record", func(old []byte) ([]byte, error) { return AppendLine(old, line), nil })
}

// Releases returns the current release of each component in an environment. It skips, with a warning, lines that are no record.
func (l *Ledger) Releases(ctx context.Context, env string) (map[string]Release, error) {
	if err := CheckName("environment", env); err != nil {
		return nil, err
	}
	file := path.Join(env, releasesFile)
	data, err := l.Read(ctx, file)
	if err != nil {
		return nil, err
	}
	current := map[string]Release{}
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte(source.BOM))) {
		var r Release
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := json.Unmarshal(line, &r); err != nil || r.check() != nil {
			l.warn("%s:%d on %s is not a release record, and is skipped", file, number, Branch)
		} else if !r.before(current[r.Component]) {
			current[r.Component] = r
		}
	}
	return current, nil
}

// ReleaseEnvironments returns the environments that have release records.
func (l *Ledger) ReleaseEnvironments(ctx context.Context) (envs []string, err error) {
	tip, err := l.Tip(ctx)
	if err != nil {
		return nil, err
	}
	files, err := l.Files(ctx, tip)
	for _, file := range files {
		if env, name, _ := strings.Cut(file, "/"); name == releasesFile {
			envs = append(envs, env)
		}
	}
	return envs, err
}

package local

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

const (
	// version is written on the first line of each journal.
	version   = "v1"
	extension = ".jsonl"
	// keptRuns is how many journals of one Op are kept.
	keptRuns = 100
)

// A line is an event as it is stored.
type line struct {
	Journal string `json:"journal,omitempty"`
	op.Event
}

// A journal is the file of one run: an event on each line, synced before the run goes on.
type journal struct {
	path string
	run  *op.Run
	size int64 // of the whole lines
}

// numbers returns those of the journals in dir, newest first.
func numbers(dir string) ([]int, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []int
	for _, e := range entries {
		if n, err := strconv.Atoi(strings.TrimSuffix(e.Name(), extension)); err == nil {
			found = append(found, n)
		}
	}
	slices.SortFunc(found, func(a, b int) int { return b - a })
	return found, nil
}

func journalPath(dir string, number int) string {
	return filepath.Join(dir, fmt.Sprintf("%06d%s", number, extension))
}

// latest returns the newest journal in dir. If there is none, its run is nil.
func latest(dir string) (*journal, error) {
	found, err := numbers(dir)
	if err != nil || len(found) == 0 {
		return &journal{}, err
	}
	return read(journalPath(dir, found[0]))
}

const (
	maxSize   = 256 << 20
	startOver = "to start the Op from its first step, remove the file"
)

// read loads a journal. A last line that a crash cut short never took effect, and is left out.
func read(path string) (*journal, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		return nil, source.Errorf(source.Span{}, "%s: the journal is larger than the limit of %d MiB", path, maxSize>>20).WithHint(startOver)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	j := &journal{path: path, run: op.NewRun()}
	damaged := func(why string) error {
		return source.Errorf(source.Span{}, "%s:%d: the journal %s", path, len(j.run.Events)+1, why).WithHint(startOver)
	}
	for text := range bytes.Lines(data) {
		var l line
		err := json.Unmarshal(bytes.TrimPrefix(text, []byte(source.BOM)), &l)
		first := len(j.run.Events) == 0
		switch {
		case len(bytes.TrimSpace(text)) == 0 || !first && !bytes.HasSuffix(text, []byte("\n")):
		case first && l.Journal != "" && l.Journal != version:
			return nil, damaged(fmt.Sprintf("is of version %s, and this cantor reads %s", l.Journal, version))
		case err != nil || l.Type == "" || first && l.Journal == "":
			return nil, damaged("is damaged")
		default:
			j.run.Add(l.Event)
		}
	}
	if len(j.run.Events) == 0 {
		return nil, damaged("is empty")
	}
	j.size = int64(bytes.LastIndexByte(data, '\n') + 1)
	if j.size == 0 {
		return nil, damaged("is damaged")
	}
	return j, nil
}

// create begins the next journal in dir, and removes the oldest.
func create(dir string, first op.Event) (*journal, error) {
	found, err := numbers(dir)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(line{version, first})
	if err != nil {
		return nil, err
	}
	j := &journal{path: journalPath(dir, slices.Max(append(found, 0))+1), run: op.NewRun(), size: int64(len(data) + 1)}
	j.run.Add(first)
	for _, old := range found[min(len(found), keptRuns-1):] {
		_ = os.Remove(journalPath(dir, old)) // the next run tries again
	}
	return j, atomicfile.Write(j.path, append(data, '\n'))
}

// write stores an event that the run has already taken in.
func (j *journal) write(e op.Event) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(j.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err = f.Truncate(j.size); err == nil {
		_, err = f.WriteAt(append(data, '\n'), j.size)
	}
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		j.size += int64(len(data) + 1)
	}
	return err
}

// add takes an event into the run, and stores it.
func (j *journal) add(e op.Event) error {
	j.run.Add(e)
	return j.write(e)
}

package k8s

import (
	"github.com/cantor-iac/cantor/internal/input/workloads"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

var _ lexicon.FileReader = Lexicon{}

// Claims takes workload files.
func (Lexicon) Claims(name string) bool { return workloads.IsFile(name) }

// ReadFiles returns the resources of workload files.
func (l Lexicon) ReadFiles(files []*source.File, c *lexicon.Context) ([]*entity.Entity, source.Diagnostics) {
	return workloads.Entities(files, c, l.Class)
}

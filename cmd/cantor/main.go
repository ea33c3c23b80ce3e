// Command cantor builds, plans, applies and reconciles infrastructure that is written as typed data.
package main

import (
	"os"

	"github.com/cantor-iac/cantor/cmd/cantor/heap"
	"github.com/cantor-iac/cantor/internal/cli"
)

func main() { os.Exit(cli.Main(heap.ExpectGarbage)) }

package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cantor-iac/cantor/internal/plan"
)

// A page ends at whichever of these comes first. It has at least one item, however large.
const (
	defaultLimit = 200
	pageBytes    = 40_000
)

// Paging is the arguments that pick a page.
type Paging struct {
	Cursor string `json:"cursor,omitempty" jsonschema:"the nextCursor of the page before"`
	Limit  int    `json:"limit,omitempty" jsonschema:"the most items on a page; it also ends at about 40 KB"`
}

// Page says which part of a list an answer holds.
type Page struct {
	Notices
	Total      int    `json:"total" jsonschema:"the number of items on all pages"`
	NextCursor string `json:"nextCursor,omitempty" jsonschema:"set if there are more"`
}

// cut returns one page of items. The server keeps nothing between calls, so a cursor holds a position
// and a hash of the items' names, by which a list that has changed meanwhile is told from the same one.
func cut[T any](items []T, name func(T) string, wanted Paging) (_ []T, page Page, err error) {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	list := plan.Hash(names...)[:8]
	start := 0
	if wanted.Cursor != "" {
		var madeFor string
		if _, err := fmt.Sscanf(wanted.Cursor, "%d-%s", &start, &madeFor); err != nil || start < 0 {
			return nil, page, errors.New("this is no cursor of cantor's")
		}
		if madeFor != list || start > len(items) {
			return nil, page, errors.New("the answer has changed since that page: begin again without a cursor")
		}
	}
	limit := cmp.Or(max(wanted.Limit, 0), defaultLimit)
	end := start
	for size := 0; end < len(items) && end-start < limit; end++ {
		text, err := json.Marshal(items[end])
		if err != nil {
			return nil, page, err
		}
		if size += len(text); size > pageBytes && end > start {
			break
		}
	}
	page.Total = len(items)
	if end < len(items) {
		page.NextCursor = fmt.Sprintf("%d-%s", end, list)
	}
	return append([]T{}, items[start:end]...), page, nil
}

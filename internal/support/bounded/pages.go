package bounded

const maxPages = 10_000

// Pages calls read for each page of a listing. The first token is empty, and so is the one after the last page.
func Pages(read func(token string) (next string, err error)) error {
	seen := map[string]bool{}
	for token := ""; len(seen) < maxPages; {
		next, err := read(token)
		if err != nil || next == "" {
			return err
		}
		if seen[next] {
			return final("the pages of the listing go round in a circle")
		}
		token = next
		seen[next] = true
	}
	return final("the listing is longer than the limit of %d pages", maxPages)
}

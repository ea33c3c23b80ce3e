package cluster

import (
	"context"

	"github.com/cantor-iac/cantor/internal/lexicon"
)

// A contact is a client, and what its cluster served a moment ago or why that is not known.
type contact struct {
	client *Client
	api    *API
	err    error
}

// A contactKey is the name of a context, as [Connect] takes it.
type contactKey string

// Leave hands c and its discovery on to the next [Reach] of the same context.
func (c *Client) Leave(contacts *lexicon.Contacts, api *API, err error) {
	contacts.Leave(contactKey(c.asked), contact{c, api, err})
}

// Reach is [Connect] and [Client.Discover], unless both have just been done. If only discovery fails, it returns the client too.
func Reach(ctx context.Context, contacts *lexicon.Contacts, name string) (*Client, *API, error) {
	if left, ok := contacts.Take(contactKey(name)).(contact); ok {
		return left.client, left.api, left.err
	}
	client, err := Connect(name)
	if err != nil {
		return nil, nil, err
	}
	api, err := client.Discover(ctx)
	return client, api, err
}

package armclient

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

const secretsVersion = "7.4"

// Secret reads a secret from the vault at vaultURI, which must lie in domain, such as .vault.azure.net.
// A loopback endpoint's vaults are on loopback. version may be empty, for the newest.
func (c *Client) Secret(ctx context.Context, vaultURI, domain, name, version string) (value.Value, error) {
	u, err := url.Parse(strings.TrimRight(vaultURI, "/"))
	if err != nil {
		return value.Value{}, err
	}
	belongs := strings.HasSuffix(strings.ToLower(u.Hostname()), domain)
	if isLoopback(c.endpoint) {
		belongs = isLoopback(u)
	}
	if !belongs || !isPrivateChannel(u) {
		return value.Value{}, errors.New("the vault's address is not one of this cloud")
	}
	vault := connect(u, c.credential, "https://"+strings.TrimPrefix(domain, "."))
	path := strings.TrimSuffix("/secrets/"+name+"/"+version, "/")
	bundle, err := vault.read(ctx, http.MethodGet, vault.url(path, secretsVersion), value.Value{})
	return bundle.Get("value"), err
}

// IsLocal reports whether the endpoint is on loopback.
func (c *Client) IsLocal() bool { return isLoopback(c.endpoint) }

// Host returns the endpoint's host.
func (c *Client) Host() string { return strings.ToLower(c.endpoint.Hostname()) }

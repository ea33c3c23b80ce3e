package eval

import "github.com/cantor-iac/cantor/internal/lang/secret"

// markSecret is secret(value).
func markSecret(c *call) any {
	if c.host.Secret != nil {
		c.host.Secret(c.arg(0))
	}
	return c.arg(0)
}

// markPlain is plain(value).
func markPlain(c *call) any { return secret.Plain(c.arg(0), c.span) }

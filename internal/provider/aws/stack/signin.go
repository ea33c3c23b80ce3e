package stack

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"golang.org/x/term"
)

// signIns holds the credentials of each profile that takes an MFA code. A code works
// only once, so all stacks and all readings of one command share what it gave.
var signIns sync.Map

// asking keeps two prompts from mixing.
var asking sync.Mutex

// A signIn is how a profile that assumes a role gets its credentials.
type signIn struct {
	needsCode bool
	// endpoint is the one that all other requests go to, if that is not AWS's own.
	endpoint *string
}

func (s *signIn) configure(options *stscreds.AssumeRoleOptions) {
	options.Client = roleClient{options.Client, s}
	if device := aws.ToString(options.SerialNumber); device != "" {
		s.needsCode = true
		options.TokenProvider = func() (string, error) { return askForCode(device) }
	}
}

// A roleClient follows the endpoint. The SDK makes its client for STS before it reads AWS_ENDPOINT_URL.
type roleClient struct {
	stscreds.AssumeRoleAPIClient
	*signIn
}

func (c roleClient) AssumeRole(ctx context.Context, in *sts.AssumeRoleInput, options ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	follow := func(o *sts.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, c.endpoint) }
	return c.AssumeRoleAPIClient.AssumeRole(ctx, in, append(options, follow)...)
}

// share returns the credentials that the profile has signed in with before, else own.
func (s *signIn) share(profile string, own aws.CredentialsProvider) aws.CredentialsProvider {
	if !s.needsCode {
		return own
	}
	first, _ := signIns.LoadOrStore(profile, own)
	return first.(aws.CredentialsProvider)
}

func askForCode(device string) (string, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return "", fmt.Errorf("the profile needs an MFA code for %s, and there is no terminal to ask on: "+
			"run cantor on one, or give it the credentials of a session that has already signed in", device)
	}
	asking.Lock()
	defer asking.Unlock()
	fmt.Fprintf(os.Stderr, "MFA code for %s: ", device)
	line, err := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.TrimSpace(line), err
}

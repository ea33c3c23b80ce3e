package stack

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"golang.org/x/term"
)

// signIns holds the credentials of each profile that takes an MFA code. A code works
// only once, so all stacks and all readings of one command share what it gave.
var signIns sync.Map

// asking keeps two prompts from mixing.
var asking sync.Mutex

// An mfa is the second factor of one profile, if it has any.
type mfa struct{ isNeeded bool }

func (m *mfa) configure(options *stscreds.AssumeRoleOptions) {
	if device := aws.ToString(options.SerialNumber); device != "" {
		m.isNeeded = true
		options.TokenProvider = func() (string, error) { return askForCode(device) }
	}
}

// share returns the credentials that the profile has signed in with before, else own.
func (m *mfa) share(profile string, own aws.CredentialsProvider) aws.CredentialsProvider {
	if !m.isNeeded {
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
